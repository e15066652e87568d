<?xml version="1.0" encoding="UTF-8"?>
<rules version="1">
  <allow name="stat-falls"/>
  <allow name="random-falls"/>
  <input name="luck" value="random(0.9, 1.1)"/>
  <input name="odd name" value="2"/>
  <function name="mix(a, b)" formula="(a + b) / 2"/>
  <curve name="wave" interpolation="cubic" bound="wrap">
    <point x="0" y="1"/>
    <point x="2" y="3"/>
    <point x="3" y="2"/>
    <point x="7" y="5"/>
  </curve>
  <curve name="xp">
    <point x="1" y="100"/>
    <point x="5" y="450"/>
    <point x="10" y="1400"/>
    <point x="20" y="5200"/>
    <point x="30" y="12000"/>
  </curve>
  <grid name="taken" interpolation="half-step" columns="0 10">
    <row y="0" values="1 2"/>
    <row y="5" values="3 4"/>
  </grid>
  <lookup name="ore">
    <entry key="0" value="5"/>
    <entry key="3" value="8"/>
    <entry key="50" value="[&quot;gold&quot;,{&quot;rich&quot;:true}]"/>
  </lookup>
  <entity name="ranger" engine="exact" levels="0..3" allow="zero-base">
    <stat name="max-hp" base="600"/>
    <stat name="hp-regen" base="2"/>
    <stat name="max-ep" base="0"/>
    <stat name="ep-regen" base="0"/>
    <stat name="sight" base="12"/>
    <stat name="armor" base="15"/>
    <stat name="effect-strength"/>
    <stat name="bow.attack-strength" base="150"/>
    <stat name="bow.attack-range" base="9"/>
    <stat name="bow.attack-speed" base="90"/>
    <stat name="walk.move-speed" base="200"/>
    <modifier at="1.." name="veteran" kills="4">
      <multiplier stat="max-hp" value="1.5"/>
      <multiplier stat="max-ep" value="1.5"/>
      <multiplier stat="armor" value="1.5"/>
      <multiplier stat="sight" value="1.2"/>
    </modifier>
    <modifier at="2.." name="elite" kills="10">
      <multiplier stat="attack-strength" value="1.1"/>
      <static stat="max-hp" value="200"/>
    </modifier>
    <modifier at="3.." name="legend" kills="25">
      <multiplier stat="max-hp" value="1.5"/>
      <multiplier stat="max-ep" value="1.5"/>
      <multiplier stat="armor" value="1.5"/>
      <multiplier stat="sight" value="1.2"/>
      <static stat="attack-strength" value="20"/>
    </modifier>
  </entity>
  <entity name="being" template="true" levels="0..6" show="1..5:2" faction="north">
    <tag name="alive"/>
    <tag name="a, b"/>
    <stat-defaults round="nearest" decimals="3" min="-1000000" max="1000000 * odd_name"/>
  </entity>
  <entity name="&lt;elf> &amp; &quot;co&quot;" extends="being" allow="idle-rank">
    <level-tags from="2" tag="grown"/>
    <not-modelled text="moonlight"/>
    <input name="up" value="zero_sum(-1, 2, 'g')"/>
    <input name="down" value="zero_sum(-1, 2, 'g')"/>
    <stat name="hp">
      <piece levels="..2" values="5 6 8"/>
      <piece levels="3.." base="mix(previous(hp), xp(level)) + up * luck"/>
    </stat>
    <stat name="mana" base="taken(level, 4) + ore(level) + down" levels="2.." fixed="true"/>
    <stat name="drift" base="wave(level) - sum_through(level &lt; 3)" hidden="true" engine="starbound"/>
    <stat name="rival" base="of('ranger', max_hp, 1) + drift" round="none" allow="cap-reached"/>
    <stat name="gift"/>
    <modifier each="1..4" note="growth">
      <multiplier stat="hp" value="+(level * 2)%"/>
      <static stat="gift" value="random_int(1, 6)"/>
    </modifier>
    <modifier each="2.." compound="false">
      <multiplier stat="rival" value="1.5"/>
    </modifier>
    <modifier at="3..3" name="moment" kills="2" compound="true">
      <multiplier stat="*" value="-10%"/>
    </modifier>
    <modifier optional="true">
      <final-multiplier stat="absent" value="2"/>
      <final-multiplier stat="hp" value="1.25"/>
    </modifier>
  </entity>
  <entity name="ghost" hidden="true" engine="exact" fractional="true">
    <stat name="hp" base="level"/>
  </entity>
  <entity name="ring" item="true">
    <modifier>
      <static stat="shine" value="level"/>
    </modifier>
  </entity>
  <effect name="old">
    <of name="being"/>
    <of name="gho*"/>
    <input name="age" value="2"/>
    <final-multiplier stat="hp" value="age"/>
  </effect>
  <effect name="older" extends="old">
    <input name="age" value="3"/>
    <modifier at="5..">
      <static stat="hp" value="1"/>
    </modifier>
  </effect>
  <effect name="drill" once="true">
    <case to="ranger">
      <static stat="armor" value="1"/>
    </case>
    <case faction="north" tag="alive">
      <static stat="hp" value="2"/>
    </case>
    <case to=""/>
  </effect>
  <expect entity="ranger" levels="0,1" that="armor >= 16 and shine == 4">
    <with name="drill"/>
    <with name="ring@4"/>
  </expect>
</rules>
