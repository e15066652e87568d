<?xml version="1.0" encoding="UTF-8"?>
<rules version="1">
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
</rules>
