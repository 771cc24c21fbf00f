// Stands for your own code.
using System.Security.Cryptography;
using System.Text;

namespace Casino;

public static class Fair
{
    /// <summary>The HMAC of a key and a message. It is a property so that the adapter can wrap it.</summary>
    public static Func<byte[], byte[], byte[]> Hmac { get; set; } = HMACSHA512.HashData;

    public static int Roll(string serverSeed, string clientSeed, long nonce)
    {
        byte[] message = Encoding.UTF8.GetBytes($"{clientSeed}-{nonce}");
        string digits = Convert.ToHexString(Hmac(Encoding.UTF8.GetBytes(serverSeed), message));
        for (int at = 0; at + 5 <= digits.Length; at += 5)
        {
            int window = Convert.ToInt32(digits.Substring(at, 5), 16);
            if (window < 1_000_000)
            {
                return window % 10_000;
            }
        }
        return 9999;
    }
}
