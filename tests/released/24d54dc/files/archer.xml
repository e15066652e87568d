<rules version="1">
  <entity name="archer">
    <stat name="max-hp" base="700"/>
    <stat name="attack-strength" base="100"/>
    <stat name="dps" base="attack_strength * 0.5"/>
    <levels>
      <level name="elite" kills="6" defaults="false">
        <multipliers><attack-strength value="1.1"/></multipliers>
        <static-modifiers><max-hp value="500"/></static-modifiers>
      </level>
    </levels>
  </entity>
</rules>
