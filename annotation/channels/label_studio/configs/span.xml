{% extends "screen.xml" %}
{% import "parts.xml" as parts %}
{% block style %}{% include "marking.css" %}{% endblock %}
{% block hint %}{{ parts.drag_hints(1) }}{% endblock %}
{% block labels %}{{ parts.drag_label(1) }}{% endblock %}
{% block panel %}
{{ parts.turn() }}
<View className="refusal no-span"><Header value="Drag over the answer, or say that no span fits."/></View>
{{ parts.edits(2) }}
{{ parts.history() }}
{% endblock %}
