<?xml version="1.0" encoding="UTF-8"?>
<rules version="1">
  <curve name="armorLevelProtectionMultiplier">
    <point x="0" y="0"/>
    <point x="1" y="12"/>
    <point x="3" y="40"/>
    <point x="5" y="62"/>
    <point x="8" y="80"/>
  </curve>
  <curve name="armorLevelHealthMultiplier">
    <point x="0" y="0"/>
    <point x="8" y="96"/>
  </curve>
  <curve name="armorLevelEnergyMultiplier">
    <point x="0" y="0"/>
    <point x="8" y="80"/>
  </curve>
  <curve name="armorLevelPowerBonusMultiplier">
    <point x="0" y="0"/>
    <point x="1" y="0.4"/>
    <point x="8" y="3.9"/>
  </curve>
  <entity name="starbound item" template="true" item="true" engine="starbound" levels=".." fractional="true" show="1"/>
  <entity name="avianironchest" extends="starbound item" show="2">
    <modifier>
      <static stat="protection" value="0.5 * armorLevelProtectionMultiplier(level - 1)"/>
      <static stat="maxHealth" value="0.5 * armorLevelHealthMultiplier(level)"/>
      <static stat="maxEnergy" value="0.5 * armorLevelEnergyMultiplier(level + 1)"/>
      <static stat="powerBonus" value="0.5 * armorLevelPowerBonusMultiplier(level)"/>
    </modifier>
  </entity>
  <entity name="avianironhead" extends="starbound item" show="2">
    <modifier>
      <static stat="protection" value="0.3 * armorLevelProtectionMultiplier(level - 1)"/>
      <static stat="maxHealth" value="0.3 * armorLevelHealthMultiplier(level)"/>
      <static stat="maxEnergy" value="0.3 * armorLevelEnergyMultiplier(level + 1)"/>
      <static stat="powerBonus" value="0.3 * armorLevelPowerBonusMultiplier(level)"/>
    </modifier>
  </entity>
  <entity name="salvage" extends="starbound item" show="4">
    <level-tags from="0">
      <tag name="armor"/>
      <tag name="scrap"/>
    </level-tags>
    <level-tags from="5">
      <tag name="armor"/>
      <tag name="relic"/>
    </level-tags>
    <input name="level_offset" value="random(-0.25, 0.25)"/>
    <input name="body_variant" value="random_int(1, 6)"/>
    <input name="sleeves_variant" value="random_int(1, 3)"/>
    <input name="protection_variance" value="zero_sum_int(-1, 1)"/>
    <input name="maxHealth_variance" value="zero_sum_int(-1, 1)"/>
    <input name="maxEnergy_variance" value="zero_sum_int(-1, 1)"/>
    <input name="powerBonus_variance" value="zero_sum_int(-1, 1)"/>
    <stat name="price" base="400" hidden="true" engine="exact"/>
    <modifier>
      <static stat="protection" value="0.5 * armorLevelProtectionMultiplier(level + level_offset + protection_variance)"/>
      <static stat="maxHealth" value="0.5 * armorLevelHealthMultiplier(level + level_offset + maxHealth_variance)"/>
      <static stat="maxEnergy" value="0.5 * armorLevelEnergyMultiplier(level + level_offset + maxEnergy_variance)"/>
      <static stat="powerBonus" value="0.5 * armorLevelPowerBonusMultiplier(level + level_offset + powerBonus_variance)"/>
    </modifier>
  </entity>
</rules>
