<View style="display:flex; gap:24px; align-items:flex-start">
  <View style="flex:1; position:sticky; top:0">
    <View style="display:none">
      <Labels name="span" toName="story"><Label value="answer" background="#ffb300" hotkey="p"/></Labels>
    </View>
    <Text name="story" value="$story"/>
  </View>
  <View style="flex:1; position:sticky; top:0">
    <Text name="place" value="$place"/>
    <View style="background:#ffb30033; border-radius:6px; padding:4px 12px 10px; margin:6px 0">
      <Header value="$question" style="font-size:22px; margin:6px 8px 2px"/>
      <Text name="answer" value="$answer"/>
    </View>
    {%- for aspect in rubric.aspects %}
    {%- set keys = hotkeys[loop.index0] %}
    <Header value="{{ aspect.name | title }}: {{ aspect.question }}" style="font-size:16px; margin:0"/>
    <Choices name="{{ aspect.name }}" toName="story" choice="single-radio" showInline="true" required="true"
             requiredMessage="Give a score for {{ aspect.name }}">
      {%- for score in rubric.scores %}
      <Choice value="{{ score }}" hotkey="{{ keys[loop.index0] }}"/>
      {%- endfor %}
    </Choices>
    {%- endfor %}
    <Header value="Earlier questions of this series, latest first" style="font-size:16px"/>
    <Text name="history" value="$history"/>
  </View>
</View>
