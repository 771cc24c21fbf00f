// Checks a verifier against the files in vectors/, with no fairvec binary.
// It needs kotlin-test, Gson, and Java 17 or later.

import com.google.gson.Gson
import com.google.gson.JsonObject
import com.google.gson.JsonParser
import java.io.File
import java.util.HexFormat
import javax.crypto.Mac
import javax.crypto.spec.SecretKeySpec
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertTrue

class VectorsTest {
    @Test
    fun roll() = checkOp("dice-sha512/roll") {
        Casino.roll(it["server_seed"].asString, it["client_seed"].asString, it["nonce"].asLong)
    }

    @Test
    fun roundSeed() = checkOp("yeet/round-seed") {
        Casino.roundSeed(it["server_seed"].asString, it["client_seed"].asString, it["nonce"].asLong)
    }

    /** To refuse an input is to throw IllegalArgumentException, as `require` does. Any other error fails. */
    private fun checkOp(op: String, call: (JsonObject) -> Any) {
        val file = JsonParser.parseString(File("vectors/$op.json").readText()).asJsonObject
        assertEquals(1 to op, file["format"].asInt to file["op"].asString)
        val gson = Gson()
        val diverged = mutableListOf<String>()
        var passed = 0
        var skipped = 0
        for (vector in file["vectors"].asJsonArray.map { it.asJsonObject }) {
            // A forged vector's answer holds only if the hash is replaced, which `fairvec run` does.
            if (vector.has("forged")) {
                skipped++
                continue
            }
            // Null stands for a refusal. Gson compares numbers as doubles.
            val expected = if (vector.has("refuse")) null else vector["expected"].also(::checkNotNull)
            val got = try {
                gson.toJsonTree(call(vector["input"].asJsonObject))
            } catch (_: IllegalArgumentException) {
                null
            }
            when {
                got == expected -> passed++
                got == null && vector["flags"].asJsonArray.any { it.asString == "may-refuse" } -> skipped++
                else -> diverged += "got ${got ?: "a refusal"} for $vector"
            }
        }
        println("$op: $passed passed, ${diverged.size} diverged, $skipped skipped")
        assertTrue(diverged.isEmpty(), diverged.take(10).joinToString("\n"))
        assertTrue(passed > 0, "no vector was checked")
    }
}

/** The code under test: call your own in its place. */
private object Casino {
    /** ECMAScript's white space, which is not the set that Kotlin's `trim` removes. */
    private const val SPACE = "[\\t-\\r\\p{Zs}\\u2028\\u2029\\ufeff]*"
    private val pasted = Regex("$SPACE(?:0[xX])?([0-9a-fA-F]{64})$SPACE")

    fun roll(serverSeed: String, clientSeed: String, nonce: Long): Int {
        val digits = hmac("HmacSHA512", serverSeed.toByteArray(), "$clientSeed-$nonce")
        val word = digits.windowed(5, 5).map { it.toInt(16) }.firstOrNull { it < 1_000_000 }
        return if (word == null) 9999 else word % 10_000
    }

    fun roundSeed(serverSeed: String, clientSeed: String, nonce: Long): String {
        val match = requireNotNull(pasted.matchEntire(serverSeed)) { "a seed must be 64 hex digits" }
        return hmac("HmacSHA256", HexFormat.of().parseHex(match.groupValues[1]), "$clientSeed:$nonce:0")
    }

    private fun hmac(algorithm: String, key: ByteArray, message: String): String {
        val mac = Mac.getInstance(algorithm).apply { init(SecretKeySpec(key, algorithm)) }
        return HexFormat.of().formatHex(mac.doFinal(message.toByteArray()))
    }
}
