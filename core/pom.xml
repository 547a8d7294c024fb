<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbena</groupId>
    <artifactId>verbena-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>verbena-core</artifactId>
  <description>The verbs API, and the interface that devices implement</description>

  <dependencies>
    <dependency>
      <groupId>dev.verbena</groupId>
      <artifactId>verbena-runtime</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
