<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ndops</groupId>
    <artifactId>ndops-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ndops-natives</artifactId>
  <description>The native libraries for the CPU</description>

  <properties>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <!-- The sources jar holds neither libraries nor others' licences. -->
    <maven.source.excludeResources>true</maven.source.excludeResources>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${ndops.root}/build/portable</directory>
        <targetPath>${ndops.natives}</targetPath>
        <includes>
          <include>libndops.so</include>
        </includes>
      </resource>
      <resource>
        <directory>${ndops.root}/build/lib</directory>
        <targetPath>${ndops.natives}</targetPath>
        <includes>
          <include>libndops_jni.so</include>
        </includes>
      </resource>
      <resource>
        <directory>${ndops.root}/build/licenses/cpu</directory>
        <targetPath>META-INF/licenses/ndops-natives</targetPath>
      </resource>
    </resources>
  </build>
</project>
