<?xml version="1.0" encoding="UTF-8"?>
<!-- A levelmod rule file. With this file's name in place of FILE, try:
       levelmod eval FILE
       levelmod plot FILE
       levelmod check FILE -->
<rules version="1">
  <!-- Points to read between: xp_to_next(level) in a formula. -->
  <curve name="xp_to_next">
    <point x="1" y="100"/>
    <point x="5" y="400"/>
    <point x="10" y="1500"/>
  </curve>

  <entity name="hero" levels="1..10">
    <!-- Numbers with names, for this entity's formulas. -->
    <input name="vigor" value="10"/>
    <!-- Each stat is round((base × multipliers + statics) × final multipliers). -->
    <stat name="hp" base="80 + 2 * vigor" round="floor"/>
    <stat name="attack" base="12"/>
    <stat name="xp" base="sum_before(xp_to_next(level))"/>
    <!-- Gained anew at each of these levels. -->
    <modifier each="2..">
      <multiplier stat="hp" value="+10%"/>
      <static stat="attack" value="2"/>
    </modifier>
    <!-- Held from this level on. With a name, it is a rank. -->
    <modifier at="8.." name="veteran">
      <static stat="hp" value="40"/>
    </modifier>
  </entity>

  <entity name="wolf" levels="1..10">
    <stat name="hp" base="30 + 12 * level"/>
    <stat name="attack" base="5 + level"/>
  </entity>

  <!-- Added on request, by the option `with`. -->
  <effect name="iron_sword">
    <static stat="attack" value="5"/>
  </effect>
  <!-- With `of`, an effect makes variants: here alpha/wolf. -->
  <effect name="alpha" of="wolf">
    <final-multiplier stat="hp" value="3"/>
  </effect>

  <!-- What `levelmod check` holds the numbers to. XML spells < as &lt; -->
  <expect entity="hero" that="of('wolf', hp) / attack &lt;= 6"/>
</rules>
