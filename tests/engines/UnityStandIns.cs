// Stand-ins for the members of Unity that the scripts use, so that a compiler can check the scripts.
using System;

namespace UnityEngine
{
    public class Object { public string name; public static void DestroyImmediate(Object it) { } }
    public class Component : Object
    {
        public GameObject gameObject;
        public Transform transform;
        public T GetComponent<T>() { return default(T); }
    }
    public class GameObject : Object
    {
        public Transform transform;
        public T AddComponent<T>() where T : Component { return null; }
        public T GetComponent<T>() { return default(T); }
        public T GetComponentInChildren<T>(bool includeInactive) { return default(T); }
        public T[] GetComponentsInChildren<T>(bool includeInactive) { return null; }
    }
    public class Transform : Component
    {
        public Transform parent;
        public Vector3 localScale;
        public Transform Find(string name) { return null; }
    }
    public struct Vector3 { public static Vector3 one; }
    public struct Mathf { public const float PI = 3.14159274f; public static float Sqrt(float f) { return f; } }
    public enum LightType { Spot, Directional, Point }
    public enum LightShadows { None, Hard, Soft }
    public class Light : Component { public float intensity; public LightType type; public LightShadows shadows; }
    public class Renderer : Component { public bool enabled; }
    public struct LOD { public LOD(float screenRelativeTransitionHeight, Renderer[] renderers) { } }
    public class LODGroup : Component { public void SetLODs(LOD[] lods) { } }
    public class MonoBehaviour : Component { }
    public class Mesh : Object { }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class MeshRenderer : Renderer { }
    public class MeshCollider : Component { public Mesh sharedMesh; public bool convex, isTrigger; }
    public static class JsonUtility { public static T FromJson<T>(string json) { return default(T); } }
    public class DisallowMultipleComponent : Attribute { }
    public class TextAreaAttribute : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
}

namespace UnityEngine.Rendering
{
    public class RenderPipelineAsset : Object { }
    public class GraphicsSettings { public static RenderPipelineAsset currentRenderPipeline; }
}

namespace UnityEditor
{
    using UnityEngine;

    public class AssetPostprocessor { }
    public enum StaticEditorFlags { ContributeGI = 1 }
    public static class GameObjectUtility
    {
        public static void SetStaticEditorFlags(GameObject go, StaticEditorFlags flags) { }
    }
    public static class AssetDatabase
    {
        public static T LoadAssetAtPath<T>(string path) where T : Object { return null; }
    }
    public static class PrefabUtility
    {
        public static Object InstantiatePrefab(Object asset) { return null; }
        public static GameObject SaveAsPrefabAsset(GameObject root, string path) { return null; }
    }
}
