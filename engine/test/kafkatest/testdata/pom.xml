<!-- The broker that the tests run. .ci/run copies it and what it needs to $KAFKA_JARS. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>matchbook</groupId>
  <artifactId>kafkatest</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
    </dependency>
  </dependencies>
</project>
