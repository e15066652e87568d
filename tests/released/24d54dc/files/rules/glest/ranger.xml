<?xml version="1.0" standalone="no"?>
<!-- The parts of a Glest unit that bear on its stats. -->
<unit>
  <parameters>
    <max-hp value="600" regeneration="2"/>
    <max-ep value="0"/>
    <armor value="15"/>
    <sight value="12"/>
    <levels>
      <level name="veteran" kills="4"/>
      <level name="elite" kills="10" defaults="false">
        <multipliers>
          <attack-strength value="1.1"/>
        </multipliers>
        <static-modifiers>
          <max-hp value="200"/>
        </static-modifiers>
      </level>
      <level name="legend" kills="25">
        <static-modifiers>
          <attack-strength value="20"/>
        </static-modifiers>
      </level>
    </levels>
  </parameters>
  <skills>
    <skill>
      <type value="attack"/>
      <name value="bow"/>
      <speed value="90"/>
      <attack-strength value="150"/>
      <attack-range value="9"/>
    </skill>
    <skill>
      <type value="move"/>
      <name value="walk"/>
      <speed value="200"/>
    </skill>
  </skills>
</unit>
