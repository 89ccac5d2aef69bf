//go:build !integration

package kafkatest

import "testing"

func brokers(t *testing.T) string { return fakeCluster(t).ListenAddrs()[0] }
