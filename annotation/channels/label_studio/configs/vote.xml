<View style="display:flex; gap:24px; align-items:flex-start">
  <View style="flex:1; position:sticky; top:0">
    <Text name="story" value="$story"/>
  </View>
  <View style="flex:1">
    <Header value="Tick the turns to DELETE" size="4"/>
    <Choices name="delete" toName="story" choice="multiple" value="$options"/>
    <View>
      <Choices name="done" toName="story" required="true" requiredMessage="Confirm that you have read every turn">
        <Choice value="I have read every turn" alias="read" hotkey="0"/>
      </Choices>
    </View>
  </View>
</View>
