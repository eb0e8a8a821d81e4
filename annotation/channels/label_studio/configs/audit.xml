<View style="display:flex; gap:24px; align-items:flex-start">
  <View style="flex:1">
    <Labels name="span" toName="story">
      <Label value="answer" background="#ffb300" hotkey="4" selected="true"/>
    </Labels>
    <Text name="story" value="$story" granularity="word"/>
  </View>
  <View style="flex:1">
    <Header value="$turn" size="3"/>
    <Text name="answer" value="$answer"/>
    <View style="font-weight:bold; margin:12px 0">
      <Text name="work" value="$work"/>
    </View>
    <Choices name="verdict" toName="story" choice="single-radio" showInline="true" required="true">
      <Choice value="accept" hotkey="1"/>
      <Choice value="fix" hotkey="2"/>
      <Choice value="reject" hotkey="3"/>
    </Choices>
    <TextArea name="feedback" toName="story" rows="1" maxSubmissions="1" editable="true" placeholder="Feedback"/>
    <View visibleWhen="choice-selected" whenTagName="verdict" whenChoiceValue="fix">
      <Header value="A vote is reversed. For a span, drag the right one or change the question:" size="5"/>
      <TextArea name="rewrite" toName="story" value="$question" rows="1" maxSubmissions="1" editable="true"/>
      <View>
        <Choices name="flag" toName="story"><Choice value="no span fits" hotkey="5"/></Choices>
      </View>
    </View>
    <Header value="Earlier turns" size="5"/>
    <Text name="history" value="$history"/>
  </View>
</View>
