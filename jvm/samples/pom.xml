<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ndops</groupId>
    <artifactId>ndops-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ndops-samples</artifactId>
  <description>
    Tests only: both APIs built once more, with the ops of native/sample_ops.cc beside the real ones
  </description>

  <properties>
    <ndops.language>java</ndops.language>
    <!-- jvm_test in tools/jvm.sh writes it. -->
    <ndops.catalog>${ndops.root}/build/sample_catalog.ndoc</ndops.catalog>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ndops</groupId>
      <artifactId>ndops-natives</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>../java/src/main/java</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>module-info.java</exclude>
          </excludes>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>generate-kotlin-ops</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <arguments>
                <argument>kotlin</argument>
                <argument>${ndops.catalog}</argument>
                <argument>${project.build.directory}/generated-kotlin</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The Kotlin API is compiled with its tests, which saves a run of the compiler. -->
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>compile</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>test-compile</id>
            <goals>
              <goal>test-compile</goal>
            </goals>
            <configuration>
              <sourceDirs>
                <sourceDir>../kotlin/src/main/kotlin</sourceDir>
                <sourceDir>${project.build.directory}/generated-kotlin</sourceDir>
                <sourceDir>src/test/kotlin</sourceDir>
                <sourceDir>src/test/java</sourceDir>
              </sourceDirs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
