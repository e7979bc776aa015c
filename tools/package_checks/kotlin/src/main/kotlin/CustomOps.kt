import com.example.Darkroom
import com.example.Tones
import com.example.darkroomSolarize
import com.example.component1
import com.example.component2
import org.ndops.DType
import org.ndops.Plugins
import org.ndops.kotlin.scope
import java.nio.file.Path

/** Calls the op of examples/custom_op with named arguments. Takes the plug-in's path. */
fun main(args: Array<String>) {
    Plugins.load(Path.of(args[0]))
    scope {
        val image = tensor(DType.UINT8, byteArrayOf(0, 100))
        val (result, count) = Darkroom(this).darkroomSolarize(image, threshold = 50, tones = Tones.DARK)
        println("${cast(result, DType.INT32).toIntArray().asList()} ${count.toLongArray().single()}")
    }
}
