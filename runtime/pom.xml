<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>verbena-runtime</artifactId>
  <description>What every device and layer runs on: waiting, the event loop, timers, rings and credits</description>
</project>
