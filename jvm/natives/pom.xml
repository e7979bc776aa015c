<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ndops</groupId>
    <artifactId>ndops-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ndops-natives</artifactId>
  <description>The native libraries, as built for this machine</description>

  <properties>
    <!-- The folder that NativeLibrary looks in. -->
    <ndops.platform>linux-${os.arch}</ndops.platform>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${ndops.root}/build/lib</directory>
        <targetPath>org/ndops/natives/${ndops.platform}</targetPath>
        <includes>
          <include>libndops.so</include>
          <include>libndops_jni.so</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
