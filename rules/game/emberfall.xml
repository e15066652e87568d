<?xml version="1.0" encoding="UTF-8"?>
<!-- Emberfall: the game of emberfall.ron, in the XML spelling. -->
<rules version="1" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:noNamespaceSchemaLocation="../../schemas/rules.xsd">
  <sheet file="monsters.csv" name="Name" extends="monster" tag="{Zone}"/>
  <sheet file="weapons.csv" rows="effects" name="Name" extends="weapon"/>
  <!-- Armor stops a share of each blow, and never all of it. -->
  <function name="blow(attack, armor)" formula="attack * 100 / (100 + armor)"/>
  <curve name="plating">
    <point x="1" y="5"/>
    <point x="10" y="30"/>
    <point x="30" y="60"/>
  </curve>
  <curve name="xp_to_next" file="xp.csv" x="Level" y="XP to next"/>

  <entity name="hero" template="true" levels="1..30">
    <stat-defaults round="floor"/>
    <stat name="hp" base="60 + 4 * vigor"/>
    <stat name="attack" base="might"/>
    <stat name="armor" base="plating(level) * vigor / 15"/>
    <stat name="xp" base="sum_before(xp_to_next(level))"/>
    <stat name="blows_to_kill" base="of('goblin', hp) / blow(attack, of('goblin', armor))" round="ceil"/>
    <modifier each="2..">
      <multiplier stat="hp" value="+12%"/>
      <multiplier stat="attack" value="+15%"/>
    </modifier>
    <modifier at="10.." name="veteran">
      <static stat="hp" value="30"/>
    </modifier>
    <modifier at="20.." name="champion">
      <static stat="hp" value="60"/>
      <static stat="attack" value="6"/>
    </modifier>
  </entity>
  <entity name="knight" extends="hero">
    <input name="vigor" value="15"/>
    <input name="might" value="12"/>
  </entity>
  <entity name="rogue" extends="hero">
    <input name="vigor" value="9"/>
    <input name="might" value="17"/>
  </entity>

  <entity name="monster" template="true" levels="1..30">
    <stat-defaults round="nearest"/>
    <stat name="hp" base="40 * bulk"/>
    <stat name="attack" base="6 * bulk + level"/>
    <stat name="armor" base="plating(level) / 2"/>
    <stat name="bounty">
      <piece levels="1..9" base="5 * bulk + level"/>
      <piece levels="10.." base="previous(bounty) * 1.1"/>
    </stat>
    <modifier each="2.." compound="true">
      <multiplier stat="hp" value="1.06"/>
    </modifier>
  </entity>

  <!-- Each class with each sword against each monster. `gap` is how far the monster is ahead. -->
  <entity name="fight">
    <input name="gap" value="0"/>
    <role name="hero" of="hero" with="sword"/>
    <role name="sword" of="weapon"/>
    <role name="foe" of="monster" level="level + gap"/>
    <stat name="blows_to_win" base="ceil(foe.hp / blow(hero.attack, foe.armor) / versus(foe.element, sword.edge))"/>
    <stat name="blows_to_lose" base="ceil(hero.hp / blow(foe.attack, hero.armor))"/>
  </entity>

  <grid name="versus" file="versus.csv"/>

  <effect name="elite" of="monster">
    <final-multiplier stat="hp" value="1.5"/>
    <final-multiplier stat="bounty" value="2"/>
  </effect>
  <effect name="boss" of="ogre">
    <input name="size" value="random(2.5, 3.5)"/>
    <final-multiplier stat="hp" value="size"/>
    <final-multiplier stat="bounty" value="3 * size"/>
  </effect>
  <effect name="weapon" template="true" to="hero">
    <static stat="attack" value="4 * tier"/>
  </effect>

  <expect entity="knight" levels="20" that="hp == 483"/>
  <expect entity="knight" that="hp > of('rogue', hp) and blows_to_kill &lt;= 5"/>
  <expect entity="rogue" with="ember_sword" that="blows_to_kill &lt;= 3"/>
  <expect entity="boss/ogre" that="hp > of('elite/ogre', hp)"/>
  <expect entity="fight" that="blows_to_win &lt;= 10"/>
  <expect entity="fight" that="tagged(foe, 'caves') or blows_to_win &lt; blows_to_lose"/>
  <expect entity="monster" that="hp &lt; 2 * median_of('monster', hp)"/>
</rules>
