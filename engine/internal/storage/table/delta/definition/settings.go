package definition

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/sqlerr"
)

// Settings are what a table's properties ask of its writers, as far as its protocol allows.
type Settings struct {
	AppendOnly, DeletionVectors, ChangeDataFeed, InCommitTimestamps bool
	V2Checkpoints, CleansLog, StatsAsJSON, StatsAsStruct            bool

	// WriteSerializable lets a statement pass over the rows that a plain INSERT has added meanwhile.
	WriteSerializable bool

	HasCheckpointInterval              bool // of its own
	CheckpointInterval                 int
	DeletedFileRetention, LogRetention time.Duration
	TargetFileSize                     int64  // 0 if it is not set
	InCommitTimestampsSince            int64  // a version; 0 if the table always had them
	Compression                        string // a Parquet codec in lower case, or ""
}

const (
	day                       = 24 * time.Hour
	defaultCheckpointInterval = 10
)

func readSettings(p Protocol, properties map[string]string) Settings {
	s := Settings{
		AppendOnly:           isOn(properties, appendOnlyKey),
		DeletionVectors:      isOn(properties, deletionVectorsKey) && p.has(DeletionVectors),
		ChangeDataFeed:       isOn(properties, changeDataFeedKey) && p.has(ChangeDataFeed),
		InCommitTimestamps:   isOn(properties, inCommitTimestampsKey) && p.has(InCommitTimestamp),
		V2Checkpoints:        properties[checkpointPolicyKey] == "v2" && p.has(V2Checkpoint),
		CleansLog:            !isOff(properties, logCleanupKey),
		WriteSerializable:    strings.EqualFold(properties[isolationLevelKey], "WriteSerializable"),
		StatsAsJSON:          !isOff(properties, statsAsJSONKey),
		StatsAsStruct:        isOn(properties, statsAsStructKey),
		CheckpointInterval:   defaultCheckpointInterval,
		DeletedFileRetention: 7 * day,
		LogRetention:         30 * day,
		Compression:          strings.ToLower(properties[compressionKey]),
	}
	if interval, err := strconv.Atoi(properties[checkpointIntervalKey]); err == nil && interval > 0 {
		s.CheckpointInterval, s.HasCheckpointInterval = interval, true
	}
	if retention, err := parseDuration(properties[fileRetentionKey]); err == nil {
		s.DeletedFileRetention = retention
	}
	if retention, err := parseDuration(properties[logRetentionKey]); err == nil {
		s.LogRetention = retention
	}
	s.TargetFileSize = parseSize(properties[targetFileSizeKey])
	s.InCommitTimestampsSince, _ = strconv.ParseInt(properties[timestampsSinceKey], 10, 64)
	return s
}

func isOn(properties map[string]string, key string) bool {
	return strings.EqualFold(properties[key], "true")
}

func isOff(properties map[string]string, key string) bool {
	return strings.EqualFold(properties[key], "false")
}

// checkRetention refuses a period that cannot be read: the default in its place might delete what is to be kept.
func checkRetention(properties map[string]string) error {
	for _, key := range []string{fileRetentionKey, logRetentionKey} {
		if value, ok := properties[key]; ok {
			if err := aDuration(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// parseDuration reads "interval 7 days" or "7 days".
func parseDuration(text string) (time.Duration, error) {
	if text == "" {
		return 0, sqlerr.New("DELTA_INVALID_CALENDAR_INTERVAL_EMPTY", "The interval is empty.")
	}
	interval, err := datetime.ParseInterval(text)
	if err != nil {
		return 0, sqlerr.New("DELTA_INVALID_INTERVAL", "'%s' is not an interval, such as '7 days'.", text)
	}
	micros := float64(interval.Days)*float64(day/time.Microsecond) + float64(interval.Micros)
	if interval.Months != 0 || micros < 0 {
		return 0, sqlerr.New(invalidValue, "The interval '%s' is negative, or has months or years.", text).
			WithHint("Write it in days or weeks.")
	}
	if micros >= float64(math.MaxInt64/time.Microsecond) {
		return math.MaxInt64, nil
	}
	return time.Duration(micros) * time.Microsecond, nil
}

var sizePattern = regexp.MustCompile(`^(\d+)\s*([kmgt]?)b?$`)

// parseSize reads "104857600" or "100mb". It returns 0 for anything else.
func parseSize(text string) int64 {
	match := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return 0
	}
	shift := map[string]int{"k": 10, "m": 20, "g": 30, "t": 40}[match[2]]
	count, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil || count > math.MaxInt64>>shift {
		return 0
	}
	return count << shift
}
