{% extends "screen.xml" %}
{% import "parts.xml" as parts %}
{% block panel %}
<View className="caption"><Text name="place" value="$place"/></View>
<View className="turn">
  <Header value="$question"/>
  <Text name="answer" value="$answer"/>
</View>
{{ parts.note() }}
{% for aspect in rubric.aspects %}
{% set keys = hotkeys[loop.index0] %}
<View className="aspect">
  <Header value="{{ aspect.name | title }}: {{ aspect.question }}"/>
  <Choices name="{{ aspect.name }}" toName="story" choice="single-radio" showInline="true" required="true"
           requiredMessage="Give a score for {{ aspect.name }}">
    {% for score in rubric.scores %}
    <Choice value="{{ score }}" hotkey="{{ keys[loop.index0] }}"/>
    {% endfor %}
  </Choices>
</View>
{% endfor %}
<View className="caption"><Header value="Earlier questions of this series, latest first"/></View>
<View className="history"><Text name="history" value="$history"/></View>
{% endblock %}
