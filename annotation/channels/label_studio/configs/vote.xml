{% extends "screen.xml" %}
{% block labels %}{% endblock %}
{% block panel %}
<View className="turn"><Header value="Tick the turns to DELETE"/></View>
<View className="turns">
  <Choices name="delete" toName="story" choice="multiple" value="$options"/>
  <View className="confirmation">
    <Choices name="done" toName="story" required="true" requiredMessage="Confirm below the last turn that you read them all">
      <Choice value="I have read every turn" alias="read" hotkey="0"/>
    </Choices>
  </View>
</View>
{% endblock %}
