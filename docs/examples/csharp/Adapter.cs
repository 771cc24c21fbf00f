// Serves C# code to fairvec on the line protocol. Edit `ops`, and the two lines that wrap the hash.
using System.Text.Json;
using System.Text.Json.Nodes;
using Casino;

// Each op, and how to put its input to your function.
Dictionary<string, Func<JsonNode, object>> ops = new()
{
    ["dice-sha512/roll"] = input =>
        Fair.Roll((string)input["server_seed"]!, (string)input["client_seed"]!, (long)input["nonce"]!),
};

// The forged digests of the request in hand.
JsonArray forged = [];
Func<byte[], byte[], byte[]> realHmac = Fair.Hmac;
Fair.Hmac = (key, message) => Forge(realHmac(key, message));

Send(new { fairvec = 1, ops = ops.Keys, forged = true });
while (Console.ReadLine() is string line)
{
    JsonNode request = JsonNode.Parse(line)!;
    forged = request["forged"]?.AsArray() ?? [];
    long id = (long)request["id"]!;
    object reply;
    try
    {
        reply = new { id, result = ops[(string)request["op"]!](request["input"]!) };
    }
    catch (Exception refusal)
    {
        reply = new { id, error = refusal.Message };
    }
    Send(reply);
}

byte[] Forge(byte[] real)
{
    string digits = Convert.ToHexString(real).ToLowerInvariant();
    JsonNode? forgery = forged.FirstOrDefault(each => (string)each!["real"]! == digits);
    return forgery is null ? real : Convert.FromHexString((string)forgery["digest"]!);
}

static void Send(object line) => Console.WriteLine(JsonSerializer.Serialize(line));
