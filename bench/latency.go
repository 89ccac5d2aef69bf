package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	launches   = 21
	roundTrips = 1000
)

// smallCells are what a round trip is timed with. The first is also the first cell after a launch.
var smallCells = []string{"SELECT 1 AS one", "SELECT id % 3 AS k, count(*) AS n FROM range(100) GROUP BY 1"}

// latency times the kernel as a client sees it, over signed ZeroMQ messages on the loopback interface.
func latency(ctx context.Context, o options) error {
	folder, err := os.MkdirTemp("", "matchbook-latency")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := buildInto(ctx, folder); err != nil {
		return err
	}

	fmt.Printf("%-76s %9s %9s\n", "", "median", "90th")
	if err := sample("launch to first table", launches, func() (time.Duration, error) {
		return withKernel(ctx, folder, o, func(c *client) error { return c.run(smallCells[0]) })
	}); err != nil {
		return err
	}

	_, err = withKernel(ctx, folder, o, func(c *client) (err error) {
		for _, cell := range smallCells {
			err = errors.Join(err, sample("round trip of "+cell, roundTrips, func() (time.Duration, error) {
				began := time.Now()
				err := c.run(cell)
				return time.Since(began), err
			}))
		}
		return err
	})
	return err
}

func sample(name string, samples int, measure func() (time.Duration, error)) (err error) {
	times := make([]time.Duration, samples)
	for i := range times {
		times[i], err = measure()
		if err != nil {
			return err
		}
	}
	slices.Sort(times)
	fmt.Printf("%-76s %6.2f ms %6.2f ms\n", name, times[samples/2].Seconds()*1000, times[samples*9/10].Seconds()*1000)
	return nil
}

// withKernel starts a kernel for use, and returns the time from just before its start until use returned.
func withKernel(ctx context.Context, folder string, o options, use func(*client) error) (time.Duration, error) {
	ports, err := freePorts("shell_port", "iopub_port", "control_port", "stdin_port", "hb_port")
	if err != nil {
		return 0, err
	}
	connection := map[string]any{
		"transport": "tcp", "ip": "127.0.0.1", "key": signingKey, "signature_scheme": "hmac-sha256",
	}
	for name, port := range ports {
		connection[name] = port
	}
	content, _ := json.Marshal(connection)
	if err := os.WriteFile(filepath.Join(folder, "connection.json"), content, 0o600); err != nil {
		return 0, err
	}

	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	kernel := exec.CommandContext(ctx, filepath.Join(folder, "matchbook"), "kernel", "-f", "connection.json")
	kernel.Dir = folder
	kernel.Stderr = os.Stderr
	for key, value := range o.settings {
		kernel.Args = append(kernel.Args, "--conf="+key+"="+value)
	}

	began := time.Now()
	if err := kernel.Start(); err != nil {
		return 0, err
	}
	defer func() {
		stop()
		_ = kernel.Wait() // it was killed
	}()

	c, err := connect(ctx, ports["shell_port"], ports["iopub_port"])
	if err != nil {
		return 0, err
	}
	defer c.close()
	err = use(c)
	return time.Since(began), err
}

func freePorts(names ...string) (map[string]int, error) {
	ports := map[string]int{}
	for _, name := range names {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held until all are chosen, so that they differ
		ports[name] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}

// buildInto makes the matchbook command in a folder.
func buildInto(ctx context.Context, folder string) error {
	build := exec.CommandContext(ctx, "go", "build", "-o", folder, "./cmd/matchbook")
	build.Dir = ".."
	build.Stderr = os.Stderr
	return build.Run()
}
