import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends a hundred keys, the empty one among them, to the brokers and the topic that its arguments name. */
public class Produce {
    public static void main(String[] args) throws Exception {
        var text = new StringSerializer();
        try (var producer = new KafkaProducer<>(Map.<String, Object>of("bootstrap.servers", args[0]), text, text)) {
            for (int i = 0; i < 100; i++) {
                producer.send(new ProducerRecord<>(args[1], "\u00e9".repeat(i), "Java's"));
            }
        }
    }
}
