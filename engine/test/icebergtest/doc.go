// Package icebergtest tests the reading of Iceberg tables, by their paths and through catalogs.
//
// Spark wrote the tables in testdata/lake.zip, by running testdata/write.py, and gave the answers in testdata/read.sql.
package icebergtest
