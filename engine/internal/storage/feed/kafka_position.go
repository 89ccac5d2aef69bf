package feed

import (
	"context"
	"maps"

	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/sqlerr"
)

// kafkaPosition is offsets, with what they refer to: the same numbers mean other records in another cluster or topic.
type kafkaPosition struct {
	Cluster  string            `json:"cluster"`
	TopicIDs map[string]string `json:"topicIds"`
	Offsets  kafka.Offsets     `json:"offsets"`
}

func (k *topics) beginFirstRound(ctx context.Context) error {
	survey, err := k.consumer.Survey(ctx)
	if err != nil {
		return err
	}
	if k.start.Position != nil {
		err = k.resume()
	} else {
		err = k.seekStart(ctx, survey)
	}
	if err != nil {
		return err
	}
	if err := k.track(survey); err != nil {
		return err
	}

	for _, p := range kafka.Sorted(k.consumer.Offsets) {
		if _, exists := survey.Extents[p]; !exists && k.source.FailOnLoss {
			return p.Lost(k.consumer.Offsets[p])
		}
	}
	return nil
}

// resume takes up a checkpoint.
func (k *topics) resume() error {
	var saved kafkaPosition
	var target any = &saved
	if k.start.Version == 1 { // it has offsets alone, which are taken to be those of the cluster in use
		target = &saved.Offsets
	}
	if err := k.start.resume(target); err != nil {
		return err
	}
	k.position.Cluster = saved.Cluster
	maps.Copy(k.position.TopicIDs, saved.TopicIDs)
	maps.Copy(k.position.Offsets, saved.Offsets)
	k.reported = saved.Offsets
	return nil
}

// seekStart goes to where the options say that a new query starts.
func (k *topics) seekStart(ctx context.Context, survey kafka.Survey) error {
	bound := k.startAt.Or(kafka.Latest)
	if k.start.Once {
		bound = k.startAt.Or(kafka.Earliest)
	}
	if bound.Each != nil && !bound.IsTime {
		for _, p := range kafka.Sorted(bound.Each) {
			if _, exists := survey.Extents[p]; !exists {
				return invalid("The option startingOffsets names partition %d of %s, which is not among those read.",
					p.Number, p.Topic)
			}
		}
		for p := range survey.Extents {
			if _, isNamed := bound.Each[p]; !isNamed {
				bound.Each[p] = kafka.Earliest
			}
		}
	}
	starts, err := k.consumer.Resolve(ctx, bound)
	if err != nil {
		return err
	}
	for p, has := range survey.Extents {
		k.consumer.Offsets[p] = has.At(starts[p])
		if bound.IsTime { // which may have found a record that has come since the survey
			k.consumer.Offsets[p] = min(k.consumer.Offsets[p], has.End)
		}
	}
	return nil
}

// beginRound asks where the partitions end.
func (k *topics) beginRound(ctx context.Context) error {
	survey, err := k.consumer.Survey(ctx)
	if err != nil {
		return err
	}
	return k.track(survey)
}

// track sets where each partition's round ends. One that is new is read from its start.
func (k *topics) track(survey kafka.Survey) error {
	if err := k.identify(survey); err != nil {
		return err
	}
	k.consumer.Discard()
	k.consumer.Expect(survey)
	clear(k.consumer.Ends)
	for _, p := range kafka.Sorted(survey.Extents) {
		has, at := survey.Extents[p], k.consumer.Offsets[p]
		if at < has.First || at > has.End {
			if k.source.FailOnLoss {
				return p.Lost(at)
			}
			at = has.First
		}
		k.consumer.Offsets[p] = at
		k.consumer.Ends[p] = has.Visible
	}
	return nil
}

// identify learns the ids of the cluster and its topics, and checks that they are those which the offsets refer to.
func (k *topics) identify(survey kafka.Survey) error {
	known := &k.position
	if known.Cluster != "" && known.Cluster != survey.Cluster {
		return sqlerr.New("STREAM_CHECKPOINT_MISMATCH",
			"The query's offsets are those of the Kafka cluster %s, and %s is in the cluster %s.",
			known.Cluster, k.source.Servers, survey.Cluster).
			WithHint("Point the stream at the first cluster, or start from the beginning under a new name.")
	}
	known.Cluster = survey.Cluster

	for name, id := range survey.TopicIDs {
		if former, isKnown := known.TopicIDs[name]; isKnown && former != id {
			if k.source.FailOnLoss {
				return kafka.DataLoss(
					"The topic %s at %s is not the one that the query has read, but another of that name.",
					name, k.source.Servers)
			}
			maps.DeleteFunc(known.Offsets, func(p kafka.Partition, _ int64) bool { return p.Topic == name })
		}
		known.TopicIDs[name] = id
	}
	return nil
}
