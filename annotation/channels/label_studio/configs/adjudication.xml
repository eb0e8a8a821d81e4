{% extends "screen.xml" %}
{% import "parts.xml" as parts %}
{% block panel %}
{{ parts.turn() }}
<Choices name="ruling" toName="story" choice="single-radio" showInline="true" required="true"
         requiredMessage="Keep or delete the turn">
  <Choice value="keep" hotkey="1"/>
  <Choice value="delete" hotkey="2"/>
</Choices>
{{ parts.history() }}
{% endblock %}
