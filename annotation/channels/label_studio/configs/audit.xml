{% extends "screen.xml" %}
{% import "parts.xml" as parts %}
{% block style %}{% include "marking.css" %}{% endblock %}
{% block hint %}{{ parts.drag_hints(4) }}{% endblock %}
{% block labels %}{{ parts.drag_label(4) }}{% endblock %}
{% block panel %}
{{ parts.turn() }}
<View className="work"><Text name="work" value="$work"/></View>
<Choices name="verdict" toName="story" choice="single-radio" showInline="true" required="true"
         requiredMessage="Accept, fix or reject the work">
  <Choice value="accept" hotkey="1"/>
  <Choice value="fix" hotkey="2"/>
  <Choice value="reject" hotkey="3"/>
</Choices>
<View visibleWhen="choice-selected" whenTagName="verdict" whenChoiceValue="fix">
  <View className="note reversal"><Text name="reversal" value="$reversal"/></View>
  <View className="refusal no-fix"><Header value="Nothing is fixed yet. Drag a span, or change something below."/></View>
  {{ parts.edits(5) }}
</View>
<TextArea name="feedback" toName="story" rows="1" maxSubmissions="1" editable="true" placeholder="Feedback"/>
{{ parts.history() }}
{% endblock %}
