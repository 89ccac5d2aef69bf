// Package hivetest holds the tests of Hive's SerDes, LOAD DATA and metastore. The answers in its scripts are Spark's.
// In them, $d is a copy of testdata/files.
package hivetest
