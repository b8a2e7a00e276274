// Stand-ins for the members of Unity that the scripts use, so that a compiler can check the scripts.
using System;

namespace UnityEngine
{
    public class Object { public string name; public static void DestroyImmediate(Object it) { } }
    public class Component : Object
    {
        public GameObject gameObject;
        public T GetComponent<T>() { return default(T); }
    }
    public class GameObject : Object
    {
        public Transform transform;
        public T AddComponent<T>() where T : Component { return null; }
        public T GetComponent<T>() { return default(T); }
        public T[] GetComponentsInChildren<T>(bool includeInactive) { return null; }
    }
    public class Transform : Component { public Transform Find(string name) { return null; } }
    public class MonoBehaviour : Component { }
    public class Mesh : Object { }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class MeshRenderer : Component { public bool enabled; }
    public class MeshCollider : Component { public Mesh sharedMesh; public bool convex, isTrigger; }
    public static class JsonUtility { public static T FromJson<T>(string json) { return default(T); } }
    public class DisallowMultipleComponent : Attribute { }
    public class TextAreaAttribute : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
}

namespace UnityEditor
{
    using UnityEngine;

    public class AssetPostprocessor { }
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
