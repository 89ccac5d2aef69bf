// Package snappy decompresses Snappy blocks, which is most of the time of a Parquet scan.
//
// Columns compress to short literals and copies in no predictable order, so a decoder that
// branches on each tag mostly waits for mispredictions. On amd64 this one does not branch on it.
package snappy
