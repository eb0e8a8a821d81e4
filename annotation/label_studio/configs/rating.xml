<View style="display:flex; gap:24px; align-items:flex-start">
  <View style="flex:1; position:sticky; top:0">
    <View style="display:none">
      <Labels name="span" toName="story"><Label value="answer" background="#ffb300" hotkey="p"/></Labels>
    </View>
    <Text name="story" value="$story"/>
  </View>
  <View style="flex:1">
    <Header value="$place" size="5"/>
    <View style="font-weight:bold; font-size:1.25em">
      <Text name="question" value="$question"/>
    </View>
    <Text name="answer" value="$answer"/>
    {%- for aspect in rubric.aspects %}
    {%- set keys = hotkeys[loop.index0] %}
    <Header value="{{ aspect.name | title }}: {{ aspect.question }}" size="5" style="margin:6px 0 0"/>
    <Choices name="{{ aspect.name }}" toName="story" choice="single-radio" showInline="true" required="true"
             requiredMessage="Give a score for {{ aspect.name }}">
      {%- for score in rubric.scores %}
      <Choice value="{{ score }}" hotkey="{{ keys[loop.index0] }}"/>
      {%- endfor %}
    </Choices>
    {%- endfor %}
    <Header value="Earlier questions of this series" size="5"/>
    <Text name="history" value="$history"/>
  </View>
</View>
