import java.math.BigInteger;

public class Payout {
    public static BigInteger payout(BigInteger amount, int chance) {
        return amount.multiply(BigInteger.valueOf(9900)).divide(BigInteger.valueOf(chance));
    }
}
