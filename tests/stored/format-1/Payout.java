import java.math.BigInteger;

/** A payout at a house edge of 1%. */
public class Payout {
    public static BigInteger payout(BigInteger amount, int chance) {
        return amount.multiply(BigInteger.valueOf(9900)).divide(BigInteger.valueOf(chance));
    }
}
