{% macro turn() %}
<View className="turn">
  <Header value="$turn"/>
  <Text name="answer" value="$answer"/>
</View>
{{ note() }}
{% endmacro %}

{% macro note() %}
<View className="note"><Text name="note" value="$note"/></View>
{% endmacro %}

{% macro history() %}
<View className="caption"><Header value="Earlier turns"/></View>
<View className="history from-end"><Text name="history" value="$history"/></View>
{% endmacro %}

{% macro drag_hints(hotkey) %}
<View className="hint when-armed"><Header value="Drag over words to mark the answer."/></View>
<View className="hint when-unarmed"><Header value="To drag again, click the text or press {{ hotkey }}."/></View>
{% endmacro %}

{% macro drag_label(hotkey) %}
<Labels name="span" toName="story" maxUsages="8">
  <Label value="answer" background="#ffb300" hotkey="{{ hotkey }}" selected="true"/>
</Labels>
{% endmacro %}

{% macro edits(hotkey) %}
<View className="rewrite">
  <View className="caption"><Header value="Question: change as little as possible, and press Enter"/></View>
  <TextArea name="rewrite" toName="story" value="$question" rows="1" maxSubmissions="1" editable="true"/>
</View>
<View className="flag">
  <Choices name="flag" toName="story"><Choice value="no span fits" hotkey="{{ hotkey }}"/></Choices>
</View>
{% endmacro %}
