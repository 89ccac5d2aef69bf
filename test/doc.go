// Package test checks the project as a whole. The tests tagged integration drive
// the built program through Jupyter, a browser and Spark, which must be on the PATH.
package test
