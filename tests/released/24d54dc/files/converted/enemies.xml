<?xml version="1.0" encoding="UTF-8"?>
<rules version="1">
  <input name="typeScaleFactorRandom" value="random(0, 1)"/>
  <function name="reldens_scale(low, high)" formula="1 + (random_int(low, high) + low) / scaleDivisor"/>
  <entity name="templateBase" template="true" engine="reldens" levels="1..20">
    <input name="scaleDivisor" value="10"/>
    <input name="levelDivisor" value="10"/>
    <stat name="hp" base="40"/>
    <stat name="mp" base="10"/>
    <stat name="atk" base="8"/>
    <stat name="def" base="6"/>
    <modifier note="level growth">
      <final-multiplier stat="*" value="1 + level / levelDivisor"/>
    </modifier>
  </entity>
  <entity name="brute" extends="templateBase" hidden="true">
    <stat name="mp" fixed="true"/>
    <modifier note="type scale" compound="true">
      <multiplier stat="hp" value="reldens_scale(6, 9)"/>
      <multiplier stat="atk" value="reldens_scale(4, 6)"/>
      <multiplier stat="def" value="1 + 5 / scaleDivisor"/>
    </modifier>
  </entity>
  <entity name="shaman" extends="templateBase" hidden="true">
    <modifier note="type scale" compound="true">
      <multiplier stat="hp" value="1 + 3 / scaleDivisor"/>
      <multiplier stat="mp" value="reldens_scale(8, 12)"/>
      <multiplier stat="atk" value="1 + 4 / scaleDivisor"/>
      <multiplier stat="def" value="1 + 1 / scaleDivisor"/>
    </modifier>
  </entity>
  <effect name="common" of="templateBase" note="variation">
    <final-multiplier stat="*" value="typeScaleFactorRandom * (1.2 - 1) + 1"/>
  </effect>
  <effect name="chief" of="templateBase" note="variation">
    <final-multiplier stat="*" value="typeScaleFactorRandom * (3 - 2) + 2"/>
  </effect>
</rules>
