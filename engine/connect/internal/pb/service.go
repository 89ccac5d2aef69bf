// Package pb holds the messages of Spark Connect that Matchbook sends and reads. generate.sh writes the .pb.go files.
package pb

// Service is the name of Spark's gRPC service.
const Service = "spark.connect.SparkConnectService"

// SQLRelation returns the rows of a statement. Spark carries out a command as soon as it analyzes this.
func SQLRelation(sql string) *Relation { return &Relation{Sql: &SQL{Query: sql}} }
