//go:build integration

package store_test

import (
	"testing"

	"matchbook/internal/cloudtest"
)

func TestEmulatorOfS3(t *testing.T)     { checkServer(t, cloudtest.StartSeaweed(t).Server) }
func TestEmulatorOfAzure(t *testing.T)  { checkServer(t, cloudtest.StartAzurite(t)) }
func TestEmulatorOfGoogle(t *testing.T) { checkServer(t, cloudtest.StartGoogle(t)) }
