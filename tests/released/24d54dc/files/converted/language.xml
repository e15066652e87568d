<?xml version="1.0" encoding="UTF-8"?>
<rules version="1">
  <input name="file_real" value="random(1, 2)"/>
  <input name="file_whole" value="random_int(1, 1000)"/>
  <input name="file_a" value="zero_sum(-1, 1)"/>
  <input name="file_b" value="zero_sum(-1, 1)"/>
  <input name="file_c" value="zero_sum_int(-50, 50, 'whole')"/>
  <input name="file_d" value="zero_sum_int(-50, 50, 'whole')"/>
  <input name="count" value="3"/>
  <function name="die(sides)" formula="random_int(1, sides)"/>
  <function name="jitter(x)" formula="x * random(0.5, 1.5)"/>
  <function name="two_dice(sides)" formula="1000 * die(sides) + die(sides)"/>
  <function name="twice(x)" formula="1000 * x + x"/>
  <function name="median_of(a, b, c)" formula="a + 10 * b + 100 * c"/>
  <function name="mean_of(a, b)" formula="a - b"/>
  <function name="sum_of(a)" formula="a + 1"/>
  <function name="lerp(a, b, t)" formula="a * b * t"/>
  <function name="pow(a, b)" formula="a + b"/>
  <function name="sign(x)" formula="x + 7"/>
  <curve name="tagged">
    <point x="1" y="10"/>
    <point x="5" y="50"/>
  </curve>
  <curve name="max_of" interpolation="step">
    <point x="1" y="3"/>
    <point x="3" y="9"/>
  </curve>
  <curve name="min_of" interpolation="half-step" bound="wrap">
    <point x="1" y="2"/>
    <point x="2" y="4"/>
    <point x="4" y="8"/>
  </curve>
  <curve name="log" interpolation="cubic" bound="extrapolate">
    <point x="0" y="0"/>
    <point x="1" y="1"/>
    <point x="2" y="8"/>
    <point x="4" y="64"/>
  </curve>
  <grid name="count_of" columns="0 10">
    <row y="0" values="0 10"/>
    <row y="10" values="100 210"/>
  </grid>
  <lookup name="pick">
    <entry key="0" value="5"/>
    <entry key="2" value="8"/>
  </lookup>
  <entity name="builtins" levels="1..4">
    <stat name="branch" base="if(level > 2 and not level == 4 or level &lt;= 1, 10, 20)"/>
    <stat name="least" base="min(level, 3, 5 - level)"/>
    <stat name="most" base="max(level, 2.5)"/>
    <stat name="clamped" base="clamp(level, 2, 3)"/>
    <stat name="down" base="floor(-level / 3) + floor(level / 3, 2)"/>
    <stat name="up" base="ceil(-level / 3) + ceil(level / 3, 1)"/>
    <stat name="near" base="round(level - 2.5) + round(level * 149, -2)"/>
    <stat name="cut" base="trunc(-level / 3) + trunc(-level / 7, 2)"/>
    <stat name="size" base="abs(2 - level)"/>
    <stat name="root" base="sqrt(level)"/>
    <stat name="grown" base="exp(level)"/>
    <stat name="natural" base="ln(level)"/>
    <stat name="binary" base="log2(level)"/>
    <stat name="decimal" base="log10(level)"/>
    <stat name="doubled" base="previous(doubled, 1) * 2"/>
    <stat name="before" base="sum_before(level * level)"/>
    <stat name="through" base="sum_through(level * level)"/>
    <stat name="other" base="of('names', median) + of('names', tag, 1)"/>
    <stat name="signs" base="-2 ^ 2 + 2 ^ 3 ^ 2 + -level % 3"/>
    <stat name="powers" base="level ^ 0.5 + level ^ 2 + level ^ 3 + level ^ -1 + level ^ 2.2"/>
    <stat name="paper" base="floor(100 * 1.15) + (0.1 + 0.2 == 0.3) + (level != 2) + (level >= 4)"/>
  </entity>
  <entity name="names" levels="1..4">
    <input name="pi" value="3"/>
    <input name="rank" value="2"/>
    <stat name="median" base="median_of(level, 2, 3)"/>
    <stat name="called" base="mean_of(9, level) + sum_of(level) + lerp(2, 3, level) + pow(2, 5) + sign(1)"/>
    <stat name="tag" base="tagged(level)"/>
    <stat name="read" base="max_of(level) + min_of(level + 0.75) + log(level + 0.5)"/>
    <stat name="tables" base="count_of(level, 5) + pick(level)"/>
    <stat name="kills" base="pi * rank * count"/>
    <stat name="tagged" base="kills + level"/>
  </entity>
  <entity name="in_inputs" levels="1..2">
    <input name="real" value="random(0, 100)"/>
    <input name="whole" value="random_int(1, 1000)"/>
    <input name="called" value="two_dice(999)"/>
    <stat name="file" base="file_whole + file_real / 10"/>
    <stat name="a" base="file_a"/>
    <stat name="b" base="file_b"/>
    <stat name="c" base="file_c"/>
    <stat name="d" base="file_d"/>
    <stat name="own_real" base="real"/>
    <stat name="own_whole" base="whole"/>
    <stat name="own_called" base="called"/>
  </entity>
  <entity name="in_bases" levels="1..3">
    <stat name="real" base="random(0, 100)"/>
    <stat name="whole" base="random_int(1, 1000)"/>
    <stat name="two" base="1000 * random_int(1, 999) + random_int(1, 999)"/>
    <stat name="nested" base="random_int(1, random_int(500, 1000))"/>
    <stat name="branch" base="if(level == 2, random_int(1, 999), -random_int(1, 999))"/>
    <stat name="pieces">
      <piece levels="1" base="random_int(1, 1000)"/>
      <piece levels="2.." base="random(0, 1)"/>
    </stat>
    <stat name="raised" base="0" min="random_int(1, 1000) + random(0, 1)"/>
    <stat name="capped" base="5000" max="random_int(1, 1000) + random(0, 1)"/>
  </entity>
  <entity name="in_calls" levels="1..3">
    <stat name="function" base="jitter(100) + die(1000)"/>
    <stat name="functions" base="two_dice(999)"/>
    <stat name="argument" base="twice(random_int(1, 999))"/>
    <stat name="past" base="previous(random_int(1, 1000) + random(0, 1), random_int(-9, -1))"/>
    <stat name="pasts" base="1000 * previous(die(999), 0) + previous(die(999), 0)"/>
    <stat name="walk" base="previous(walk, 0) + random_int(1, 1000)"/>
    <stat name="sums" base="sum_before(random(0, 1)) + sum_through(random_int(1, 1000))"/>
    <stat name="same_level" base="of('in_bases', whole)"/>
    <stat name="first_level" base="of('in_bases', real, 1)"/>
    <stat name="drawn_level" base="of('in_bases', whole, random_int(1, 3))"/>
    <stat name="other_input" base="of('in_inputs', own_whole, 1)"/>
  </entity>
  <entity name="in_modifiers" levels="1..3">
    <stat name="held" base="100"/>
    <stat name="gained" base="100"/>
    <stat name="compounded" base="100"/>
    <stat name="ranked" base="0"/>
    <stat name="twins" base="0"/>
    <stat name="fire_resist" base="0"/>
    <stat name="ice_resist" base="0"/>
    <modifier>
      <multiplier stat="held" value="random(1, 2)"/>
      <static stat="held" value="random_int(1, 1000)"/>
      <final-multiplier stat="held" value="random_int(1, 5)"/>
    </modifier>
    <modifier each="2..">
      <multiplier stat="gained" value="+(random_int(1, 99))%"/>
      <static stat="gained" value="random(0, 1)"/>
    </modifier>
    <modifier each="2.." compound="true">
      <multiplier stat="compounded" value="random(1, 2)"/>
    </modifier>
    <modifier at="2.." name="veteran" kills="5">
      <static stat="ranked" value="random_int(1, 1000)"/>
    </modifier>
    <modifier at="3..">
      <static stat="ranked" value="random(0, 1)"/>
    </modifier>
    <modifier>
      <static stat="twins" value="random_int(1, 1000)"/>
    </modifier>
    <modifier>
      <static stat="twins" value="random_int(1, 1000)"/>
    </modifier>
    <modifier>
      <static stat="twins" value="random(0, 1)"/>
    </modifier>
    <modifier>
      <static stat="*_resist" value="random_int(1, 1000)"/>
    </modifier>
  </entity>
  <entity name="groups" levels="1..1">
    <input name="z" value="zero_sum(-1, 2)"/>
    <input name="x" value="zero_sum(-1, 2)"/>
    <input name="y" value="zero_sum(-1, 2)"/>
    <input name="p" value="zero_sum_int(-20, 30, 'whole')"/>
    <input name="q" value="zero_sum_int(-20, 30, 'whole')"/>
    <input name="r" value="zero_sum_int(-20, 30, 'whole')"/>
    <input name="alone" value="zero_sum(-1, 1, 'alone')"/>
    <stat name="sx" base="x"/>
    <stat name="sy" base="y"/>
    <stat name="sz" base="z"/>
    <stat name="sp" base="p"/>
    <stat name="sq" base="q"/>
    <stat name="sr" base="r"/>
    <stat name="lone" base="alone"/>
  </entity>
  <entity name="kin" template="true" levels="1..3">
    <input name="places" value="0"/>
    <input name="spread" value="10"/>
    <input name="low" value="0"/>
    <input name="high" value="100"/>
    <input name="power" value="2"/>
    <input name="fierce" value="0"/>
    <input name="peer" value="1"/>
    <input name="talent" value="random_int(1, 1000)"/>
    <input name="more" value="zero_sum_int(-spread, spread)"/>
    <input name="less" value="zero_sum_int(-spread, spread)"/>
    <stat name="rounded" base="round(1000 * level / 7, places)"/>
    <stat name="traded" base="1000 * more + less"/>
    <stat name="bounded" base="clamp(10 * level, low, high)"/>
    <stat name="raised" base="level ^ power"/>
    <stat name="branch" base="if(fierce, random_int(1, 1000), level)"/>
    <stat name="born" base="talent"/>
    <stat name="ranged" base="random(low, high)"/>
    <stat name="capped" base="20 * level" max="high"/>
    <stat name="seen" base="of('in_bases', whole, peer)"/>
    <modifier each="2..">
      <static stat="bounded" value="random_int(low, high) * 1000"/>
    </modifier>
  </entity>
  <entity name="kin_a" extends="kin"/>
  <entity name="kin_b" extends="kin"/>
  <entity name="kin_c" extends="kin">
    <input name="places" value="2"/>
    <input name="spread" value="400"/>
    <input name="low" value="15"/>
    <input name="high" value="25"/>
    <input name="power" value="0.5"/>
  </entity>
  <entity name="kin_d" extends="kin_c">
    <input name="places" value="-1"/>
    <input name="power" value="3"/>
    <input name="fierce" value="1"/>
    <input name="peer" value="3"/>
    <input name="talent" value="7"/>
  </entity>
  <entity name="kin_e" extends="kin">
    <input name="spread" value="0"/>
    <input name="low" value="level"/>
    <input name="power" value="random(1, 2)"/>
  </entity>
  <entity name="wearer" levels="1..3">
    <stat name="attack" base="10"/>
    <stat name="guard" base="10"/>
  </entity>
  <entity name="amulet" item="true" levels="1..9">
    <level-tags from="1" tag="plain"/>
    <level-tags from="4">
      <tag name="rare"/>
      <tag name="old"/>
    </level-tags>
    <input name="level_offset" value="random(-0.5, 0.5)"/>
    <input name="shine" value="random_int(1, 1000)"/>
    <input name="edge" value="zero_sum(-2, 2)"/>
    <input name="heft" value="zero_sum(-2, 2)"/>
    <stat name="price" base="100 * level + shine"/>
    <modifier>
      <static stat="attack" value="tagged(level + level_offset) + edge"/>
      <static stat="guard" value="random_int(1, 1000) + heft"/>
      <static stat="glow" value="shine + random(0, 1)"/>
    </modifier>
  </entity>
  <entity name="pedlar" levels="1..9">
    <input name="level_offset" value="random_int(1, 3)"/>
    <stat name="price" base="10 * level + level_offset"/>
  </entity>
  <entity name="fighter" template="true" levels="0..3">
    <stat name="max-hp" base="333"/>
    <stat name="armor" base="15"/>
    <stat name="sight" base="12"/>
    <stat name="luck" base="random_int(1, 1000)"/>
    <stat name="aim" base="random(1, 99)"/>
    <modifier each="1..">
      <multiplier stat="max-hp" value="+57%"/>
      <multiplier stat="sight" value="+20%"/>
    </modifier>
    <modifier at="2..">
      <multiplier stat="armor" value="1.1"/>
      <static stat="armor" value="3"/>
    </modifier>
    <modifier at="3..">
      <final-multiplier stat="*" value="1.15"/>
    </modifier>
  </entity>
  <entity name="by_exact" extends="fighter" engine="exact"/>
  <entity name="by_gae" extends="fighter" engine="gae"/>
  <entity name="by_megaglest" extends="fighter" engine="megaglest"/>
  <entity name="by_starbound" extends="fighter" engine="starbound"/>
  <entity name="by_reldens" extends="fighter" engine="reldens"/>
  <entity name="by_stat" extends="fighter">
    <stat name="sight" engine="gae"/>
    <stat name="aim" engine="starbound"/>
  </entity>
  <effect name="blessed" of="wearer">
    <input name="real" value="random(1, 2)"/>
    <input name="whole" value="random_int(1, 1000)"/>
    <input name="given" value="zero_sum(-3, 3)"/>
    <input name="taken" value="zero_sum(-3, 3)"/>
    <input name="won" value="zero_sum_int(-50, 50, 'whole')"/>
    <input name="lost" value="zero_sum_int(-50, 50, 'whole')"/>
    <static stat="attack" value="whole + given + won"/>
    <static stat="guard" value="taken + lost"/>
    <final-multiplier stat="guard" value="real"/>
  </effect>
  <effect name="potion" to="wearer">
    <static stat="attack" value="random_int(1, 1000)"/>
    <static stat="guard" value="random(0, 1)"/>
  </effect>
  <effect name="elixir" extends="potion">
    <static stat="attack" value="1000 * random_int(1, 9)"/>
  </effect>
  <effect name="gifted" of="kin_c">
    <input name="places" value="1"/>
    <input name="talent" value="random_int(2000, 3000)"/>
  </effect>
</rules>
