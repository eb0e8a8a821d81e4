<View style="display:flex; gap:24px; align-items:flex-start">
  <View style="flex:1">
    <Labels name="span" toName="story">
      <Label value="answer" background="#ffb300" hotkey="1" selected="true"/>
    </Labels>
    <Text name="story" value="$story" granularity="word"/>
  </View>
  <View style="flex:1">
    <Header value="$turn" size="3"/>
    <Text name="answer" value="$answer"/>
    <Header value="Question: change as little as possible" size="5"/>
    <TextArea name="rewrite" toName="story" value="$question" rows="1" maxSubmissions="1" editable="true"/>
    <View>
      <Choices name="flag" toName="story"><Choice value="no span fits" hotkey="2"/></Choices>
    </View>
    <Header value="Earlier turns" size="5"/>
    <Text name="history" value="$history"/>
  </View>
</View>
