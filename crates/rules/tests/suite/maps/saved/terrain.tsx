<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="terrain" tilewidth="16" tileheight="16" tilecount="5" columns="5">
 <image source="terrain.png" width="80" height="16"/>
 <tile id="0">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="1">
  <objectgroup>
   <object id="1" x="0" y="16">
    <polygon points="0,0 16,0 16,-8"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="2">
  <objectgroup>
   <object id="1" x="0" y="0" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="3">
  <properties>
   <property name="zone" value="water"/>
  </properties>
 </tile>
 <tile id="4" type="coin"/>
</tileset>
