import org.ndops.Device;
import org.ndops.NdopsException;
import org.ndops.Scope;

/** Prints "available" if the first card can be used, and else the reason. */
public final class OnCard {
  private OnCard() {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    try {
      Scope.open(Device.cuda(0), 0).close();
      System.out.println("available");
    } catch (NdopsException refusal) {
      System.out.println(refusal.getMessage());
    }
  }
}
