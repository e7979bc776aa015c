<?xml version="1.0" encoding="UTF-8"?>
<!-- Only fetches ND4J, which writes the graphs of the nd4j check and is timed by ./dev bench. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.ndops</groupId>
  <artifactId>nd4j-check</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <nd4j.version>1.0.0-M2.1</nd4j.version>
    <platform>linux-x86_64</platform>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>${nd4j.version}</version>
      <classifier>${platform}</classifier>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>onnx</id>
      <dependencies>
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>samediff-import-onnx</artifactId>
          <version>${nd4j.version}</version>
        </dependency>
        <!-- Its fastest kernels. -->
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
          <version>${nd4j.version}</version>
          <classifier>${platform}-onednn-avx2</classifier>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
