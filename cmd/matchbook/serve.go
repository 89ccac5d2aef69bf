package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"matchbook/engine/connect"
	"matchbook/kernel"
)

// tokenVariable is where Spark's server and its clients look for the token.
const tokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"

// serveFlags are those of the command serve.
type serveFlags struct {
	host             string
	port             int
	certificate, key string
	idleTimeout      time.Duration
	untilStdinCloses bool
	conf             settings
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [--port N]",
		Short: "Serve Spark Connect, so that PySpark runs on Matchbook",
		Long: "Prints the address to connect to, and serves until it is interrupted.\n" +
			"Clients need the token in " + tokenVariable + ". Without that, the address has a new one.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.host, "host", "127.0.0.1", "the `ADDRESS` to listen on; beyond loopback, it needs TLS")
	flags.IntVar(&f.port, "port", 15002, "the port to listen on; 0 for any that is free")
	flags.StringVar(&f.certificate, "tls-cert", "", "a PEM `FILE` with the server's certificate chain")
	flags.StringVar(&f.key, "tls-key", "", "a PEM `FILE` with its private key")
	flags.DurationVar(&f.idleTimeout, "idle-timeout", time.Hour, "how long a session lasts without a call; 0 for ever")
	flags.BoolVar(&f.untilStdinCloses, "until-stdin-closes", false,
		"belong to the program that holds standard input: end with it, and keep its sessions however idle")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("idle-timeout", "until-stdin-closes")
	f.conf.register(cmd)
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	isNewToken := options.Token == ""
	if isNewToken {
		options.Token = rand.Text()
	}
	server, err := connect.Listen(net.JoinHostPort(f.host, strconv.Itoa(f.port)), f.conf.values(), options)
	if err != nil {
		return err
	}

	var parameters []string
	if options.TLS != nil {
		parameters = append(parameters, "use_ssl=true")
	}
	if isNewToken {
		parameters = append(parameters, "token="+options.Token)
	}
	ctx, stop := f.lifetime(cmd)
	defer stop()
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), f.address(server.Port(), parameters)); err != nil {
		return err
	}
	return server.Serve(ctx)
}

func (f *serveFlags) options(cmd *cobra.Command) (connect.ServerOptions, error) {
	options := connect.ServerOptions{
		Token:       os.Getenv(tokenVariable),
		IdleTimeout: f.idleTimeout,
		Warn:        func(message string) { cmd.PrintErrln(message) },
		NewGuest:    kernel.NewGuest,
	}
	if f.untilStdinCloses {
		options.IdleTimeout = 0
	}
	if f.certificate == "" {
		return options, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.certificate, f.key)
	options.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return options, err
}

// address names loopback as localhost, the only host to which PySpark sends a token in plain text.
func (f *serveFlags) address(port int, parameters []string) string {
	host := f.host
	if ip := net.ParseIP(host); host == "" || host == "127.0.0.1" || ip.Equal(net.IPv6loopback) || ip.IsUnspecified() {
		host = "localhost"
	}
	address := "sc://" + net.JoinHostPort(host, strconv.Itoa(port))
	if parameters == nil {
		return address
	}
	return address + "/;" + strings.Join(parameters, ";")
}

// lifetime ends at an interrupt or, for a server that belongs to a program, only with that program.
func (f *serveFlags) lifetime(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	if !f.untilStdinCloses {
		return signal.NotifyContext(cmd.Context(), os.Interrupt)
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGPIPE)
	ctx, stop := context.WithCancel(cmd.Context())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, cmd.InOrStdin())
	}()
	return ctx, stop
}
