package diagnose

var (
	ForeignFunctions      = foreignFunctions
	ForeignTableFunctions = foreignTableFunctions
	ForeignTypes          = foreignTypes
)
