package hive_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	apache "github.com/apache/thrift/lib/go/thrift"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog/hive/thrift"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/laketest"
)

// oldMetastore is one of Hive 1, with the table days of 2,000 partitions. It takes no filter on a number.
type oldMetastore struct {
	folder string

	lock    sync.Mutex
	filters []string
	sent    int // partitions
}

func field(name, kind string) thrift.Record { return thrift.Record{1: name, 2: kind} }

func (m *oldMetastore) descriptor(name string) thrift.Record {
	return thrift.Record{
		1: []thrift.Record{field("n", "int"), field("s", "struct<odd-name:string>")},
		2: "file:" + m.folder + "/" + name,
		3: "org.apache.hadoop.mapred.TextInputFormat",
		7: thrift.Record{2: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
			3: map[string]string{"field.delim": ","}},
	}
}

func (m *oldMetastore) table(name string) thrift.Record {
	t := thrift.Record{1: name, 2: "default", 7: m.descriptor(name)}
	switch name {
	case "days":
		t[8] = []thrift.Record{field("day", "int"), field("shop", "string")}
	case "acid":
		t[9] = map[string]string{"transactional": "true"}
	case "recent":
		t[7] = thrift.Record{1: []thrift.Record{field("_c0", "int")}}
		t[11], t[12] = "SELECT `days`.`n` / 0 FROM `default`.`days` WHERE day = 7", "VIRTUAL_VIEW"
	}
	return t
}

func (m *oldMetastore) partitions(days ...string) (all []thrift.Record) {
	for _, day := range days {
		all = append(all, thrift.Record{1: []string{day, "s" + day}, 6: m.descriptor("on " + day)})
	}
	m.sent += len(all)
	return all
}

var tables = []string{"acid", "days", "recent", "unions"}

// answer returns nil for a method that it lacks.
func (m *oldMetastore) answer(method string, arguments thrift.Record) thrift.Record {
	m.lock.Lock()
	defer m.lock.Unlock()
	switch method {
	case "get_all_databases":
		return thrift.Record{0: []string{"default"}}
	case "get_database":
		return thrift.Record{0: thrift.Record{1: "default"}}
	case "get_all_tables":
		return thrift.Record{0: tables}
	case "get_table_objects_by_name":
		return thrift.Record{0: slice.Map(arguments.Texts(2), m.table)}
	case "get_table":
		if !slices.Contains(tables, arguments.Text(2)) {
			return thrift.Record{2: thrift.Record{1: "no such table"}}
		}
		return thrift.Record{0: m.table(arguments.Text(2))}
	case "get_partition_names":
		var names []string
		for day := range 2000 {
			names = append(names, fmt.Sprintf("day=%d/shop=s%[1]d", day))
		}
		return thrift.Record{0: names}
	case "get_partitions_by_names":
		days := slice.Map(arguments.Texts(3), func(name string) string { return name[strings.LastIndex(name, "s")+1:] })
		return thrift.Record{0: m.partitions(days...)}
	case "get_partitions_by_filter":
		m.filters = append(m.filters, arguments.Text(3))
		if day, isByShop := strings.CutPrefix(arguments.Text(3), `shop = "s`); isByShop {
			return thrift.Record{0: m.partitions(strings.TrimSuffix(day, `"`))}
		}
		return thrift.Record{1: thrift.Record{1: "Filtering is supported only on partition keys of type string"}}
	default:
		return nil
	}
}

func (m *oldMetastore) serve(conn net.Conn) {
	ctx := context.Background()
	p := apache.NewTBinaryProtocolConf(apache.NewStreamTransportRW(conn), nil)
	method, _, sequence, err := p.ReadMessageBegin(ctx)
	arguments := thrift.Record{}
	if err != nil || arguments.Read(ctx, p) != nil {
		return
	}
	kind, reply := apache.EXCEPTION, apache.TStruct(apache.NewTApplicationException(apache.UNKNOWN_METHOD, method))
	if result := m.answer(method, arguments); result != nil {
		kind, reply = apache.REPLY, result
	}
	_ = errors.Join(p.WriteMessageBegin(ctx, method, kind, sequence), reply.Write(ctx, p), p.Flush(ctx))
}

// listen returns the address of a server that handles each connection so.
func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return "thrift://" + listener.Addr().String()
}

func connect(t *testing.T) (laketest.Lake, *oldMetastore) {
	l := laketest.New(t)
	m := &oldMetastore{folder: l.Folder}
	l.Write("on 7/a", "70,x\n")
	l.Write("on 8/a", "80,y\n")
	l.Exec("SET hive.metastore.uris = thrift://127.0.0.1:1, " + listen(t, m.serve))
	return l, m
}

func TestOnlyTheWantedPartitionsAreFetched(t *testing.T) {
	for condition, filter := range map[string]string{
		"shop = 's7'":                         `shop = "s7"`,
		"day > 6 AND day < 8":                 "(day >= 6 and day <= 8)",
		"day IN (7, 5000) AND shop LIKE 's%'": "(day = 7 or day = 5000)",
		"shop > 's699' AND shop < 's70'":      "",
		`shop IN ('s7', '" or shop > "')`:     "",
		"day % 2000 = 7":                      "",
	} {
		l, m := connect(t)
		l.Expect("SELECT * FROM days WHERE "+condition, `70|{"odd-name":"x"}|7|s7`)
		if strings.Join(m.filters, "") != filter || m.sent != 1 {
			t.Errorf("for %s it asked %q, and got %d partitions", condition, m.filters, m.sent)
		}
	}
}

func TestHivesOwnTablesAndViewsAreRead(t *testing.T) {
	l, _ := connect(t)
	l.Write("unions/HIVE_UNION_SUBDIR_1/a", "1\n")
	l.Write("unions/HIVE_UNION_SUBDIR_2/a", "2\n")
	l.Expect("SELECT n FROM unions", "1", "2")
	l.Expect("FROM recent", "NULL") // Hive has no ANSI mode
	l.Expect("SHOW TABLES", tables...)
	l.ExpectError("FROM acid", "NOT_IMPLEMENTED", "transactional")
	l.ExpectError("FROM dayz", "TABLE_OR_VIEW_NOT_FOUND")
	l.ExpectError("LOAD DATA INPATH '$d/on 7' INTO TABLE unions", "NOT_IMPLEMENTED")
	names, err := l.Session.Names(t.Context())
	if err != nil || !slices.ContainsFunc(names.Tables, func(t backend.Table) bool { return len(t.Columns) == 4 }) {
		t.Errorf("completion has %v, %v", names, err)
	}
}

func TestPinnedRowsFollowThePartitions(t *testing.T) {
	l, _ := connect(t)
	l.Exec("CACHE TABLE days")
	l.Expect("SELECT sum(n) FROM days", "150")
	l.Write("on 9/a", "9\n")
	l.Expect("SELECT sum(n) FROM days", "159")
}

func TestAServerThatIsNoMetastoreIsNamed(t *testing.T) {
	l := laketest.New(t)
	for _, answer := range []string{"", "HTTP/1.1 400 Bad Request\r\n\r\n", "\x80\x01\x00\x02\x7f\xff\xff\xff"} {
		l.Exec("SET hive.metastore.uris = " + listen(t, func(conn net.Conn) { _, _ = conn.Write([]byte(answer)) }))
		l.ExpectError("SHOW DATABASES", "CATALOG_UNAVAILABLE", "127.0.0.1")
	}
	l.Expect("SELECT 1", "1")
	l.Exec("SET hive.metastore.sasl.enabled = true")
	l.ExpectError("SHOW DATABASES", "NOT_IMPLEMENTED", "sasl")
}

func TestAnInterruptEndsAWaitForTheMetastore(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	l := laketest.New(t, "SET hive.metastore.uris = "+listen(t, func(net.Conn) {
		interrupt()
		<-t.Context().Done()
	}))
	_, err := l.Session.Execute(ctx, backend.Request{SQL: "FROM days"})
	if err == nil || sqlerr.From(err).Class != sqlerr.CancelledClass {
		t.Errorf("it gave %v", err)
	}
}
