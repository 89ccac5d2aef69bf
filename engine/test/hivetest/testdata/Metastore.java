import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Serves Hive's metastore on a port of loopback. Its own main would listen on every interface. */
public class Metastore {
  public static void main(String[] portAndWarehouse) throws Exception {
    HiveConf conf = new HiveConf();
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    conf.set("datanucleus.schema.autoCreateAll", "true");
    conf.set("datanucleus.connectionPoolingType", "DBCP");
    conf.set("hive.metastore.schema.verification", "false");
    conf.set("hive.metastore.warehouse.dir", portAndWarehouse[1]);
    var handler = HiveMetaStore.newRetryingHMSHandler("test", conf, false);

    var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(portAndWarehouse[0]));
    var arguments = new TThreadPoolServer.Args(new TServerSocket(address))
        .processor(new TUGIBasedProcessor<>(handler))
        .transportFactory(new TUGIContainingTransport.Factory());
    new TThreadPoolServer(arguments).serve();
  }
}
