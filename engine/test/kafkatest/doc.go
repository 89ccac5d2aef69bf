// Package kafkatest holds the tests of Kafka's tables, and of streams that read and write them.
//
// They run against a fake cluster. With the tag integration they run against Apache Kafka, whose jars are in
// $KAFKA_JARS, and so do those that only the real broker can serve.
package kafkatest
