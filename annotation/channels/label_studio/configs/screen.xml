{# Every screen: the passage beside a panel. Stored answers refer to the names of controls, so never rename one. #}
<View className="screen">
  <Style>
{% include "screen.css" %}
{% block style %}{% endblock %}
  </Style>
  <View className="reading">
    {% block hint %}{% endblock %}
    <View className="passage">
      <View className="page">
        {% block labels %}
        <View style="display:none">
          <Labels name="span" toName="story"><Label value="answer" hotkey="alt+p"/></Labels>
        </View>
        {% endblock %}
        <Text name="story" value="$story" granularity="word" showLabels="false"/>
      </View>
    </View>
  </View>
  <View className="panel">
    {% block panel %}{% endblock %}
  </View>
</View>
