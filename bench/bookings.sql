-- DuckDB writes the tables of the nested suite with this: {rows} bookings of hotel rooms, into {folder}.

-- The same number below n for the same row and salt.
CREATE MACRO draw(i, salt, n) AS (hash(i * 1009 + salt) % n::UBIGINT)::INT;
CREATE MACRO pick(i, salt, choices) AS choices[1 + draw(i, salt, len(choices))];
CREATE MACRO word(i, salt) AS pick(i, salt, ['quiet', 'room', 'with', 'view', 'late', 'breakfast', 'pool', 'was', 'noisy',
  'clean', 'staff', 'friendly', 'small', 'bed', 'near', 'station', 'cold', 'shower', 'great', 'parking', 'café', 'garden']);

CREATE TABLE bookings AS
WITH drawn AS (
  SELECT range AS id, draw(id, 1, {rows} // 5) AS guest, draw(id, 2, 5000) AS hotel,
    TIMESTAMP '2024-01-01' + to_seconds(draw(id, 3, 366 * 86400)) AS booked,
    pick(hotel, 4, ['Lisbon', 'Oslo', 'Kraków', 'Osaka', 'Lima', 'Accra', 'Perth', 'Québec', 'Pune', 'Tunis']) AS city
  FROM range({rows}))
SELECT id,
  'BK-' || upper(left(md5(id::TEXT), 12)) AS reference,
  {name: 'guest ' || guest, email: 'guest' || guest || '@' || pick(guest, 5, ['mail', 'post', 'inbox']) || '.example',
   age: 18 + draw(guest, 6, 70),
   home: {country: pick(guest, 7, ['PT', 'NO', 'PL', 'JP', 'PE', 'GH', 'AU', 'CA']), zip: lpad(draw(guest, 8, 99999)::TEXT, 5, '0')}
  } AS guest,
  {id: hotel, city: city, stars: 1 + draw(hotel, 9, 5)} AS hotel,
  [{kind: pick(id, 10 + k, ['single', 'double', 'twin', 'suite']), nights: 1 + draw(id, 20 + k, 9), cents: 4000 + draw(id, 30 + k, 36000)}
   FOR k IN range(1 + draw(id, 40, 4))] AS rooms,
  [pick(id, 50 + k, ['wifi', 'cot', 'pet', 'spa', 'gym', 'taxi', 'bike', 'sauna']) FOR k IN range(draw(id, 60, 5))] AS extras,
  map(['channel', 'device', 'coupon'][:2 + draw(id, 61, 2)],
      [pick(id, 62, ['web', 'app', 'agent']), pick(id, 63, ['phone', 'tablet', 'laptop']), 'SAVE' || draw(id, 64, 40)][:2 + draw(id, 61, 2)]) AS labels,
  to_json({method: pick(id, 65, ['card', 'transfer', 'voucher']), cents: draw(id, 66, 200000),
    card: {brand: pick(id, 67, ['amber', 'jade', 'onyx']), last4: lpad(draw(id, 68, 9999)::TEXT, 4, '0')},
    attempts: [{code: pick(id, 70 + k, [0, 0, 0, 51, 91]), millis: draw(id, 75 + k, 3000)} FOR k IN range(1 + draw(id, 69, 3))]})::TEXT AS payment,
  'https://' || pick(id, 80, ['www', 'm', 'deals']) || '.stay' || draw(id, 81, 30) || '.example/hotels/' || hotel
    || '/' || pick(id, 82, ['rooms', 'photos', 'reviews']) || '?source=' || pick(id, 83, ['search', 'letter', 'partner'])
    || '&adults=' || (1 + draw(id, 84, 4)) AS url,
  strftime(booked, '%d/%m/%Y %H:%M:%S') AS booked_text,
  strftime(booked::DATE + draw(id, 85, 120), '%Y-%m-%d') AS arrival_text,
  array_to_string([word(id, 100 + k) FOR k IN range(4 + draw(id, 86, 14))], ' ') AS review,
  draw(id, 87, 1000000) AS points
FROM drawn;

COPY bookings TO '{folder}/bookings.parquet';
COPY (SELECT 'tier ' || range AS tier, range * 500 AS low, range * 500 + 499 AS high FROM range(2000)) TO '{folder}/tiers.parquet';
COPY (SELECT DISTINCT guest.email AS email, draw(length(guest.email) + guest.age, 88, 12) AS segment FROM bookings) TO '{folder}/members.parquet';
COPY (SELECT id, reference, guest, hotel, rooms, extras, review FROM bookings WHERE id % 2 = 0) TO '{folder}/bookings.jsonl';
COPY (SELECT id, reference, guest.email, hotel.city, arrival_text AS arrival, points, url, review FROM bookings) TO '{folder}/bookings.csv';
