// A verifier for the dice-sha512, yeet and betkyo schemes. It needs Java 17 or later:
//   kotlinc Verifier.kt -include-runtime -d verifier.jar && java -jar verifier.jar
// Numbers in brackets are clauses of spec/stages.md and spec/protocol.md.
package verifier

import java.math.BigInteger
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.security.MessageDigest
import java.util.HexFormat
import javax.crypto.Mac
import javax.crypto.spec.SecretKeySpec
import kotlin.math.floor

val ops: Map<String, Input.() -> Any> =
    mapOf(
        "dice-sha512/commit" to { sha256(serverSeed.toByteArray()) },
        "dice-sha512/roll" to { roll() },
        "dice-sha512/win" to { win(int("roll"), int("target"), text("side")) },
        "dice-sha512/payout" to { payout(text("amount").toBigInteger(), int("chance_units")).toString() },
        "yeet/commit-bytes" to { sha256(seedBytes(serverSeed)) },
        "yeet/commit-text" to { sha256(serverSeed.toByteArray()) },
        "yeet/round-seed" to { hex(roundSeed()) },
        "yeet/read" to { read(seedBytes(text("round_seed")), longs("counts")) },
        "yeet/uints" to { uints(seedBytes(text("round_seed")), longs("ranges")) },
        "yeet/draw" to { uints(roundSeed(), longs("ranges")) },
        "betkyo/commit" to { sha256(serverSeed.toByteArray()) },
        "betkyo/u56" to { top(digest, 56).toDouble() / (1L shl 56) },
        "betkyo/u64" to { u64(digest) },
        "betkyo/h52" to { top(digest, 52) },
        "betkyo/bust100" to { bust100(top(digest, 52)) },
        "betkyo/scale" to { (u64(digest) * int("n")).toInt() },
        "betkyo/uniform" to { uniform(int("cursor")) },
        "betkyo/limbo" to { limbo(uniform(0)) },
        "betkyo/roulette" to { pick(uniform(0), 37) },
        "betkyo/sicbo" to { List(3) { pick(uniform(it), 6) + 1 } },
        "betkyo/koban" to { List(int("flips")) { if (uniform(it) < 0.5) 0 else 1 } },
    )

// dice-sha512

fun Input.roll(): Int {
    val digits = hex(hmac("HmacSHA512", serverSeed.toByteArray(), "$clientSeed-$nonce".toByteArray()))
    val word = digits.windowed(5, 5).map { it.toInt(16) }.firstOrNull { it < 1_000_000 }
    return if (word == null) 9999 else word % 10_000
}

fun win(roll: Int, target: Int, side: String) = if (side == "under") roll < target else roll > target

fun payout(amount: BigInteger, chance: Int) = amount * 9900.toBigInteger() / chance.toBigInteger()

// yeet

val seedPattern = Regex("[0-9a-fA-F]{64}")

fun seedBytes(digits: String): ByteArray {
    require(seedPattern.matches(digits)) { "a seed must be 64 hex digits" }
    return unhex(digits)
}

/** ECMAScript's white space (1.6), which is not the set that Kotlin's `trim` removes. */
fun isSpace(c: Char) =
    c in '\t'..'\r' || c in '\u2000'..'\u200a' || c in " \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"

fun Input.roundSeed(): ByteArray {
    val pasted = serverSeed.trim(::isSpace)
    val digits = if (pasted.startsWith("0x", ignoreCase = true)) pasted.drop(2) else pasted
    return hmac("HmacSHA256", seedBytes(digits), "$clientSeed:$nonce:0".toByteArray())
}

/** The stream of blocks under one round seed (3.5). */
class Stream(private val key: ByteArray) {
    private var block = ByteArray(0)
    private var offset = 0
    private var counter = 0L

    fun take(count: Int): ByteArray {
        if (offset + count > block.size) {
            block = hmac("HmacSHA256", key, littleEndian(ByteArray(8)).putLong(counter++).array())
            offset = 0
        }
        offset += count
        return block.copyOfRange(offset - count, offset)
    }

    fun below(n: Long): Long {
        require(n > 0) { "a range must be positive" }
        if (n == 1L) return 0
        val limit = (1L shl 32) - (1L shl 32) % n
        while (true) {
            val word = littleEndian(take(4)).getInt().toUInt().toLong()
            if (word < limit) return word % n
        }
    }
}

fun littleEndian(bytes: ByteArray): ByteBuffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)

fun read(key: ByteArray, counts: List<Long>): List<String> {
    require(counts.all { it in 1..32 }) { "a count must be 1 to 32" }
    val stream = Stream(key)
    return counts.map { hex(stream.take(it.toInt())) }
}

fun uints(key: ByteArray, ranges: List<Long>) = ranges.map(Stream(key)::below)

// betkyo

/** The first [bits] bits of a digest, for widths below 64. */
fun top(digest: ByteArray, bits: Int) = ByteBuffer.wrap(digest).getLong() ushr (64 - bits)

/** BigInteger is unsigned here, and rounds once (4.1). */
fun u64(digest: ByteArray) = Math.scalb(BigInteger(1, digest.copyOf(8)).toDouble(), -64)

fun bust100(h: Long): Long {
    val e = 1L shl 52
    return ((100 * e - h) / (e - h)).coerceIn(100, 1_000_000)
}

fun Input.uniform(k: Int) =
    u64(hmac("HmacSHA256", serverSeed.toByteArray(), "$clientSeed-$nonce-$k".toByteArray()))

fun limbo(u: Double) = floor(0.99 / (1 - u) * 100).coerceIn(100.0, 1_000_000.0).toInt()

/** One of 0 until [n]. The clamp is there because [u] can be 1.0. */
fun pick(u: Double, n: Int) = minOf((u * n).toInt(), n - 1)

// Digests

/** The forged digests of the request in hand, by the real digests that they replace, both in hex. */
var forged: Map<String, String> = emptyMap()

val macs = HashMap<String, Mac>()

fun hex(bytes: ByteArray): String = HexFormat.of().formatHex(bytes)

fun unhex(digits: String): ByteArray = HexFormat.of().parseHex(digits)

fun forge(real: ByteArray) = if (forged.isEmpty()) real else forged[hex(real)]?.let(::unhex) ?: real

fun sha256(message: ByteArray) = hex(forge(MessageDigest.getInstance("SHA-256").digest(message)))

fun hmac(algorithm: String, key: ByteArray, message: ByteArray): ByteArray {
    val mac = macs.getOrPut(algorithm) { Mac.getInstance(algorithm) }
    mac.init(SecretKeySpec(key, algorithm))
    return forge(mac.doFinal(message))
}

// JSON

class Input(private val fields: Map<*, *>) {
    val serverSeed get() = text("server_seed")
    val clientSeed get() = text("client_seed")
    val nonce get() = fields["nonce"] as Long
    val digest get() = unhex(text("digest"))

    fun text(name: String) = fields[name] as String

    fun int(name: String) = (fields[name] as Long).toInt()

    fun longs(name: String) = (fields[name] as List<*>).map { it as Long }
}

/** Reads well-formed JSON as maps, lists, strings, longs, doubles, booleans and null. */
class JsonReader(private val text: String) {
    private var at = 0

    fun value(): Any? =
        when (peek()) {
            '{' -> items('}') { string() to value() }.toMap()
            '[' -> items(']') { value() }
            '"' -> string()
            else -> literal()
        }

    private fun peek(): Char {
        while (text[at] in " \t\r,:") at++
        return text[at]
    }

    private fun <T> items(close: Char, item: () -> T) = buildList {
        at++
        while (peek() != close) add(item())
        at++
    }

    private fun string() =
        buildString {
            at++
            while (text[at] != '"') append(if (text[at++] == '\\') escape() else text[at - 1])
            at++
        }

    private fun escape(): Char {
        val letter = text[at++]
        if (letter != 'u') return "\"\\/\b\u000c\n\r\t"["\"\\/bfnrt".indexOf(letter)]
        at += 4
        return text.substring(at - 4, at).toInt(16).toChar()
    }

    private fun literal(): Any? {
        val start = at
        while (text[at] !in " \t\r,]}") at++
        val word = text.substring(start, at)
        if (word == "null") return null
        return word.toBooleanStrictOrNull() ?: word.toLongOrNull() ?: word.toDouble()
    }
}

val unsafe = Regex("""["\\\x00-\x1f]""")

fun json(value: Any?): String =
    when (value) {
        is String -> "\"" + unsafe.replace(value) { "\\u%04x".format(it.value[0].code) } + "\""
        is Collection<*> -> value.joinToString(",", "[", "]", transform = ::json)
        is Map<*, *> -> value.entries.joinToString(",", "{", "}") { "${json(it.key)}:${json(it.value)}" }
        else -> value.toString()
    }

// The line protocol

/** An op refuses its input (6.3) by failing a `require`. Any other error ends the process. */
fun answer(request: Map<*, *>): Map<String, Any?> {
    val entries = (request["forged"] as List<*>?).orEmpty().map { it as Map<*, *> }
    forged = entries.associate { it["real"] as String to it["digest"] as String }
    val op = ops.getValue(request["op"] as String)
    return try {
        mapOf("id" to request["id"], "result" to op(Input(request["input"] as Map<*, *>)))
    } catch (refusal: IllegalArgumentException) {
        mapOf("id" to request["id"], "error" to refusal.message)
    }
}

fun main() {
    val input = System.`in`.bufferedReader()
    System.out.bufferedWriter().use { output ->
        output.appendLine(json(mapOf("fairvec" to 1, "ops" to ops.keys, "forged" to true)))
        output.flush()
        for (line in input.lineSequence()) {
            output.appendLine(json(answer(JsonReader(line).value() as Map<*, *>)))
            if (!input.ready()) output.flush()
        }
    }
}
