<!--
  Each row is now an entity, and each column of numbers a stat. To let the rows grow with the
  level, add extends="monster" to a sheet, and give them a parent within <rules>. A column
  "Base HP" then sets base_hp:

  <entity name="monster" template="true" levels="1..50">
    <stat name="hp" base="base_hp * 1.08 ^ (level - 1)"/>
  </entity>
-->
