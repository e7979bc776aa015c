import com.example.Darkroom;
import com.example.Tones;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.NdopsException;
import org.ndops.Plugins;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.Value;

/** Calls the op of examples/custom_op in every way. custom_ops.txt has what it must print. */
public final class CustomOps {
  private CustomOps() {}

  /** Takes the plug-in's path, and one to save a graph at. */
  public static void main(String[] args) {
    Plugins.load(Path.of(args[0]));
    try (Scope scope = Scope.open(); Graph graph = Graph.create()) {
      Tensor image = scope.tensor(DType.UINT8, new byte[] {0, 100, (byte) 200, (byte) 255});
      print("by name", scope, scope.call("darkroom_solarize", List.of(image), Map.of()).get(0));

      Darkroom<Tensor> darkroom = new Darkroom<>(scope);
      var dark = darkroom.darkroomSolarize(image, o -> o.threshold(201).tones(Tones.DARK));
      print("typed", scope, dark.result());
      print("count", scope, dark.count());
      try {
        darkroom.darkroomSolarize(image, o -> o.threshold(300));
      } catch (NdopsException refusal) {
        System.out.println(refusal.getMessage());
      }

      Value x = graph.placeholder("x", DType.UINT8, 4);
      Value once = graph.call("darkroom_solarize", List.of(x), Map.of()).get(0);
      Value twice = new Darkroom<>(graph).darkroomSolarize(once, o -> o.threshold(60)).result();
      graph.addOutput("y", graph.add(twice, 1));
      graph.save(Path.of(args[1]));
      try (Model model = Model.load(Path.of(args[1]))) {
        print("in a saved graph", scope, model.run(scope, image));
      }
    }
  }

  private static void print(String label, Scope scope, Tensor values) {
    System.out.println(label + " " + Arrays.toString(scope.cast(values, DType.INT32).toIntArray()));
  }
}
